"""Units of time, however they are spelt."""

SECONDS_A_DAY = 86_400

_SPELLINGS = {
    1e-12: "ps psec picosec picosecond",
    1e-9: "ns nsec nanos nanosec nanosecond nanosekunde nanoseconde 纳秒",
    1e-6: "us μs usec μsec micros microsec microsecond mikrosekunde microseconde microsegundo мкс 微秒",
    1e-3: "ms msec msek millis millisec millisecond milisecond millisekunde milliseconde milisegundo мс 毫秒",
    1.0: "s sec sek seg second sekunde seconde segundo secondi сек 秒",
    60.0: "min minute minuto мин 分 分钟",
    3600.0: "h hr hour std stunde heure hora 小时",
    float(SECONDS_A_DAY): "d day",
}
_SECONDS = {word: seconds for seconds, words in _SPELLINGS.items() for word in words.split()}
_SHORTEST_WITH_PLURAL = 2  # "hrs" is hours, but "ds" is no days


def seconds_per(unit: str) -> float | None:
    """The seconds in a unit such as "ms", "[µs]", "Milli-Seconds" or "seconds since 1970". None if it is no time."""
    word = unit.casefold().partition(" since ")[0]
    word = "".join(letter for letter in word if letter not in "[]()<>.-_ \0").removeprefix("in")
    if word in _SECONDS:
        return _SECONDS[word]
    is_plural = word.endswith(("s", "en")) and len(word) > _SHORTEST_WITH_PLURAL
    return _SECONDS.get(word[:-1]) if is_plural else None
