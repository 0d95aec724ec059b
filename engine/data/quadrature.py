"""I and Q: which real channels are the two parts of one complex signal, and how their samples are joined."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

COMPLEX_NAME = "I/Q"
PART_NAMES = ("I", "Q")
# As in `1+2`, which names the complex signal whose I is channel 1 and whose Q is channel 2.
JOINING_SIGN = "+"
# A part is named by a word of its own, as in `I`, `tx_i`, `I1` or `Real part`.
_PART = re.compile(r"(?<![a-z])(i|q|re|im|real|imag|imaginary|in.?phase|quadrature)(?![a-z])", re.IGNORECASE)
_QUADRATURE_WORDS = ("q", "im", "imag", "imaginary", "quadrature")
# The whole name, without its spaces and signs. `InputCenter` is Keysight's and Tektronix's.
_CENTRE_NAME = re.compile(r"(input|rf)?cent(er|re)(freq(uency)?)?(hz)?|fc(hz)?")


@dataclass(frozen=True)
class Pair:
    """One complex channel, by the positions of its I and its Q among the real channels."""

    name: str
    in_phase: int
    quadrature: int
    centre_hz: float = 0.0

    @property
    def parts(self) -> tuple[int, int]:
        return self.in_phase, self.quadrature


def sensor_name(name: str) -> str:
    """What the names of the I and the Q of one signal have in common."""
    return _PART.sub(COMPLEX_NAME, name)


def pairs_named(names: Sequence[str]) -> list[Pair]:
    """The pairs of names that differ only in a word for I and a word for Q."""
    in_phase: dict[str, list[int]] = {}
    quadrature: dict[str, list[int]] = {}
    joined_names: dict[str, str] = {}
    for position, name in enumerate(names):
        for word in _PART.finditer(name):
            joined = name[: word.start()] + COMPLEX_NAME + name[word.end() :]
            places = quadrature if word[0].lower() in _QUADRATURE_WORDS else in_phase
            places.setdefault(joined.casefold(), []).append(position)
            joined_names.setdefault(joined.casefold(), joined)
    return [
        Pair(joined_names[key], positions[0], quadrature[key][0])
        for key, positions in in_phase.items()
        if len(positions) == len(quadrature.get(key, ())) == 1
    ]


def pairs_in_turn(names: Sequence[str]) -> list[Pair]:
    """The first channel with the second, the third with the fourth, and so on."""
    if len(names) == len(PART_NAMES):
        return [Pair(COMPLEX_NAME, 0, 1)]
    return [Pair(JOINING_SIGN.join(names[at : at + 2]), at, at + 1) for at in range(0, len(names) - 1, 2)]


def without_overlaps(pairs: Sequence[Pair]) -> tuple[Pair, ...]:
    """A channel belongs to the first pair that claims it."""
    kept: list[Pair] = []
    taken: set[int] = set()
    for pair in pairs:
        if taken.isdisjoint(pair.parts):
            kept.append(pair)
            taken.update(pair.parts)
    return tuple(kept)


def whole_positions(count: int, pairs: Sequence[Pair]) -> list[int]:
    """For each of so many real channels, the position of the signal that it belongs to.

    That is its own, unless it is part of a pair. The pairs' positions follow those of the real channels.
    """
    of_parts = {part: count + number for number, pair in enumerate(pairs) for part in pair.parts}
    return [of_parts.get(position, position) for position in range(count)]


def pair_at(position: int, count: int, pairs: Sequence[Pair]) -> Pair | None:
    """At a position as `whole_positions` counts them. None for one of the `count` real channels."""
    return pairs[position - count] if position >= count else None


def samples_at(frames: np.ndarray, position: int, pairs: Sequence[Pair]) -> np.ndarray:
    """One signal of `frames` (frames, real channels), at a position as `whole_positions` counts them."""
    if (pair := pair_at(position, frames.shape[1], pairs)) is None:
        return frames[:, position]
    return joined_samples(frames[:, pair.in_phase], frames[:, pair.quadrature])


def joined_samples(in_phase: np.ndarray, quadrature: np.ndarray) -> np.ndarray:
    """I + jQ in single precision. A blank in one part leaves the other as it is."""
    samples = np.empty(in_phase.shape, np.complex64)
    with np.errstate(over="ignore"):
        samples.real, samples.imag = in_phase, quadrature
    return samples


def as_columns(samples: np.ndarray) -> np.ndarray:
    """One signal's samples as real columns: (frames, 2) for I and Q, and else (frames, 1)."""
    return np.column_stack([samples.real, samples.imag]) if np.iscomplexobj(samples) else samples[:, None]


def pairs_of_columns(is_complex: bool, centre_hz: float, name: str = COMPLEX_NAME) -> tuple[Pair, ...]:
    """Among what `as_columns` makes of one signal."""
    return (Pair(name, 0, 1, centre_hz),) if is_complex else ()


def stated_centre_hz(stated_numbers: Mapping[str, float]) -> float:
    """The centre frequency among a file's single numbers; 0.0 unless they state exactly one."""
    centres_hz = {
        value
        for name, value in stated_numbers.items()
        if _CENTRE_NAME.fullmatch(re.sub(r"[\W_]", "", name.rpartition(".")[2].lower()))
    }
    return max(0.0, centres_hz.pop()) if len(centres_hz) == 1 else 0.0


def pairs_as_text(pairs: Sequence[Pair], names: Sequence[str]) -> str:
    """For a file to state, whose real channels have these `names`."""
    return json.dumps([[each.name, *(names[part] for part in each.parts), each.centre_hz] for each in pairs])


def pairs_from_text(text: str, names: Sequence[str]) -> list[Pair]:
    """What `pairs_as_text` wrote. There are none if it is damaged, or if an editor has since changed the channels."""
    try:
        pairs = [
            Pair(str(name), names.index(in_phase), names.index(quadrature), float(centre_hz))
            for name, in_phase, quadrature, centre_hz in json.loads(text)
        ]
    except (ValueError, TypeError):
        return []
    return [pair for pair in pairs if math.isfinite(pair.centre_hz)]
