"""Opening an alarm's clip at the place where the alarm was raised."""

from dataclasses import dataclass, replace
from time import time

from engine.condition.alarm import Alarm, Mark
from engine.condition.wording import state_text
from engine.data.options import ImportOptions
from engine.data.summary import open_file
from engine.errors import ChoiceNeeded, InputError
from engine.messages import Message, facts
from engine.workspace.alarms import wording
from engine.workspace.opening import Opened

WRITTEN_WITHIN_S = 60  # of its alarm; a clip that is missing after that will not come


@dataclass(frozen=True)
class Clip:
    alarm: Alarm
    opened: Opened  # on the marked channel
    mark: Mark  # empty where the alarm has none
    note: str = ""  # what the user should know about how it was opened

    @property
    def caption(self) -> str:
        alarm, row = self.alarm, self.mark.row
        return facts(
            state_text(alarm.state),
            wording.time_text(alarm.time),
            Message("raised at row {row}", row=row) if row else "",
            wording.place_text(alarm),
            wording.one_line(alarm.text),
            self.opened.caption,
        )


def open_clip(alarm: Alarm) -> Clip:
    """Choices that are remembered for the user's own files do not apply, because NavDiag wrote this one."""
    path, mark = alarm.clip, alarm.mark or Mark()
    if path is None:
        raise InputError(Message("This alarm has no clip."))
    if not path.exists():
        if time() - alarm.time.timestamp() < WRITTEN_WITHIN_S:
            raise InputError(Message("The clip is not there yet: it is saved a few seconds after its alarm."))
        raise InputError(Message("The clip has been deleted, or could not be saved."), path)
    options = ImportOptions(kind="table") if path.suffix == ".csv" else ImportOptions()
    opened = Opened(path, options, open_file(path, options))
    if opened.recording and mark.channel:
        try:
            opened.recording.channel(mark.channel)
        except ChoiceNeeded:
            note = Message("The clip has no channel '{name}', so its first is shown.", name=mark.channel)
            return Clip(alarm, opened, mark, note)
        opened = replace(opened, options=options.changed(channel=mark.channel))
    return Clip(alarm, opened, mark)
