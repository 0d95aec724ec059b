"""What a user may set of when a finding alarms, and when its alarm clears."""

from engine.core.settings import Settings, setting
from engine.figures.calendar import DAY_S
from engine.messages import Message


class AlarmRules(Settings):
    delay_s: float = setting(
        0.0,
        Message("Delay"),
        Message(
            "A finding alarms only if it still shows after this long. In a folder, that takes a later file."
        ),
        unit="s",
        low=0,
        high=DAY_S,
    )
    clear_after_s: float = setting(
        120.0,
        Message("Clear after"),
        Message(
            "An alarm clears once its cause has been gone this long. If it returns sooner, it is the same alarm."
        ),
        unit="s",
        low=0,
        high=DAY_S,
    )
    hysteresis_percent: float = setting(
        5.0,
        Message("Hysteresis"),
        Message("A measurement must come back this far inside its limit before its alarm can clear."),
        unit="%",
        low=0,
        high=90,
    )
    alarm_when_stopped: bool = setting(
        True,
        Message("Alarm when stopped"),
        Message("Switch this off for a machine that is often on standby."),
    )
