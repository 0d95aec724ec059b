"""The settings of the methods that embed a sound with a neural net."""

from typing import Literal

from engine.core.settings import setting
from engine.learners import settings as common
from engine.messages import Message


class CentreSettings(common.NeuralNetSettings):
    similarity: Literal["cosine", "dice", "euclidean", "manhattan"] = setting(
        "cosine", Message("Similarity"), Message("How a segment is compared with a centre.")
    )
    steps: int = common.steps(300)
    learning_rate: float = common.learning_rate(0.001)


class PaperSettings(CentreSettings):
    start_hz: int = setting(
        21, Message("Band start"), Message("The lowest bin."), unit="Hz", low=1, high=20_000
    )
    width_hz: int = setting(
        1200, Message("Band width"), Message("The number of 1 Hz bins."), unit="Hz", low=10, high=8000
    )
    search_band: bool = setting(
        False, Message("Search the band"), Message("Try the paper's 25 bands, and take the best. Slow.")
    )
    scale: Literal["decibels", "linear"] = setting(
        "decibels", Message("Scale"), Message("Of the spectrum, before it is normalised.")
    )
    hidden: int = common.units(256, Message("First hidden layer"))
    confidence: float = setting(
        0.95,
        Message("Confidence"),
        Message("Segments named rightly above this keep their labels."),
        low=0,
        high=1,
    )
