"""What a user can say of a transmitter: its channel, its spectrum mask and its drive."""

from typing import Self

from pydantic import model_validator

from engine.core.settings import Settings, setting
from engine.messages import Message
from engine.tasks.transmitter.measurements.mask import Mask


class Radio(Settings):
    """The task's context. Each setting may be a column of a manifest."""

    channel_bandwidth_hz: float | None = setting(
        None,
        Message("Channel bandwidth"),
        Message(
            "The width and the spacing of channels, for the ACPR. Without it, the occupied bandwidth serves."
        ),
        unit="Hz",
        low=1e-3,
    )
    channel_centre_hz: float | None = setting(
        None,
        Message("Channel frequency"),
        Message("Where the transmitter should be. Without it, the mask and the ACPR follow the signal."),
        unit="Hz",
    )
    mask: str | None = setting(
        None,
        Message("Spectrum mask"),
        Message(
            "Corners as OFFSET:LEVEL, such as 9k:0 11k:-20 20k:-40. An offset is in Hz from the middle of the "
            "channel, and a level in dB against the top of the spectrum."
        ),
    )
    drive: str | None = setting(
        None,
        Message("Drive"),
        Message("The amplifier's input, for AM/AM and AM/PM: a channel of the capture, or a file beside it."),
    )

    @property
    def states_a_channel(self) -> bool:
        return self.channel_bandwidth_hz is not None or self.channel_centre_hz is not None

    @model_validator(mode="after")
    def _check_the_mask(self) -> Self:
        if self.mask:
            Mask.parse(self.mask)
        return self


def radio_of(context: Settings) -> Radio:
    """An example that was made by hand may have no context of this task."""
    return context if isinstance(context, Radio) else Radio()
