"""The words by which a label suggests a role.

A label fits a role only if every one of its words is on that role's lists. So "no good", "normal?" and
"background + tug" fit none, with no list of the ways to say "not".
"""

import re

from engine.data.names import match_key

# These only separate words. Any other sign, such as ? ! + or =, is a word of its own, and is on no list.
_SEPARATORS = re.compile(r"[\s_\-–—.,:;/\\#@()\[\]'\"、。]+")
_CASE_CHANGE = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[a-z]+|[0-9]+|\S")  # each Chinese character is a word

# What was measured, and under which conditions. They say nothing of its health.
CIRCUMSTANCES = """
    bearing, bearings, machine, motor, pump, fan, gear, gearbox, rotor, shaft, rig, unit, drive, end, de, nde, fe,
    link, node, device, network, system, service, traffic, transmitter, tx, carrier, signal, waveform, output,
    state, status, condition, conditions, operation, operating, running, working, mode, class, case, set,
    data, sample, samples, recording, recordings, capture, run, test, train, training, reference, day, ch, channel,
    load, vload, no load, full load, half load, low load, high load, % load, speed, low speed, high speed,
    rpm, hz, khz, mhz, k, hp, kw, nm, kn, lb, lbs, dbm,
    状态, 工况, 运行, 工作, 数据, 样本, 信号, 波形, 轴承, 设备, 电机, 泵, 网络, 链路, 系统, 发射机,
    号, 组, 类, 转, 空载, 满载, 负载
"""
HEALTHY_NAMES = """
    normal, healthy, health, ok, okay, good, baseline, nominal, all ok, all good, known good, undamaged,
    no fault, no faults, nofault, fault free, faultfree, not faulty, non faulty, no defect, no defects, no damage,
    no failure, no error, no errors, no alarm, no alarms,
    正常, 健康, 良好, 完好, 无故障, 无异常, 基线
"""
# The kind, size and place of a bearing's damage.
DAMAGE = """
    race, raceway, ring, fault, faults, faulty, defect, defects, damage, damaged, failure, broken, fracture,
    crack, cracked, spall, spalling, pit, pitting, wear, worn, scratch, corrosion, spin, pass,
    early, incipient, slight, light, mild, minor, small, medium, moderate, large, heavy, severe, level, stage,
    mm, mil, mils, in, inch, centered, centred, orthogonal, opposite,
    故障, 损伤, 缺陷, 磨损, 裂纹, 断裂, 剥落, 点蚀, 滚道, 早期, 轻微, 轻度, 中度, 重度, 严重
"""

# What follows a number that is a condition of the test, as in "health 1200 rpm", and so is no flag or index.
_UNIT = r"(rpm|hz|khz|mhz|k|hp|kw|nm|kn|lb|lbs|dbm|% load|号|组|转)\b"
_STATUS = r"( (state|status|condition|class|状 态))?"
# For `words_of` a label. "Normal_0" and "healthy 3" only number the recordings, and fit neither.
_FLAG_AT_ZERO = re.compile(rf"\b(ok|okay|good|良 好){_STATUS} 0\b(?! {_UNIT})")
_HEALTH_INDEX = re.compile(rf"\b(health|健 康){_STATUS} (?!1$)([0-9]+\b(?! {_UNIT})|[b-d]\b)")
# For a label with its punctuation: "healthy:0", "ok -1" and "No, fault".
_FLAG_SET_TO_FALSE = re.compile(r"(ok|okay|good|healthy?|normal|正常|健康)(\s*[:=]\s*0|[\s:=_]+-\s*1)$")
_NO_AS_AN_ANSWER = re.compile(
    r"(?<![a-z])(no|not|无)\s*[,;:.、。]\s*(fault|defect|damage|fail|error|alarm|故障|异常)"
)


def is_flag_or_index(label: str) -> bool:
    """Whether the label gives health a value, where its words alone would say healthy.

    That is a flag that is off ("ok:0"), a health index or grade ("health_20", "health D"), or the answer no
    ("No, fault"). A flag that is on ("ok:1", "health 1") does say healthy.
    """
    text, words = match_key(label), words_of(label)
    return bool(
        _FLAG_AT_ZERO.search(words)
        or _HEALTH_INDEX.search(words)
        or _FLAG_SET_TO_FALSE.search(text)
        or _NO_AS_AN_ANSWER.search(text)
    )


def words_of(label: str) -> str:
    """The label in lower case, with one space between its words: `OuterRace_07` is `outer race 07`."""
    separated = _SEPARATORS.sub(" ", match_key(_CASE_CHANGE.sub(" ", label)))
    return " ".join(_WORD.findall(separated))


def whole_label(names: str, details: str) -> str:
    """A pattern for `words_of` a label that holds one of `names`, and otherwise only `details` and numbers.

    Both are lists of phrases with commas between them. A letter from a to d may follow, as in "baseline B".
    """
    name, detail = _any_of(names), _any_of(details) + "|[0-9]+"
    return f"(?:(?:{detail}) )*(?:{name})(?: (?:{name}|{detail}))*(?: [a-d](?: [0-9]+)*)?"


def bearing_fault(names: str) -> str:
    """A pattern for a label that names one place of damage in a bearing."""
    return whole_label(names, f"{DAMAGE}, {CIRCUMSTANCES}")


def healthy(more_names: str = "") -> str:
    """A pattern for a label that says healthy, in the usual words or in a task's own."""
    return whole_label(f"{HEALTHY_NAMES}, {more_names}", CIRCUMSTANCES) + "|n|h|none"


def _any_of(phrases: str) -> str:
    distinct = dict.fromkeys(words_of(phrase) for phrase in phrases.split(","))
    return "|".join(re.escape(phrase) for phrase in distinct if phrase)
