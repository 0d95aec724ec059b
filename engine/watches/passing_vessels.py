"""What a watch on hydrophones makes of its contacts: findings for its readings, and signs for its alarms."""

from collections.abc import Mapping
from dataclasses import replace

from engine.condition.assessment import Assessment
from engine.evaluation.verdicts import UNKNOWN
from engine.live.monitor import Monitor
from engine.live.readings import Place
from engine.live.signs import measured_sign
from engine.live.sources import SignalSource
from engine.live.updates import Moment, Origin, Sign, Update
from engine.live.watch import Setup
from engine.tasks.vessel.contacts.findings import CONTACT, with_contacts
from engine.tasks.vessel.contacts.listening import is_listenable
from engine.watches.live_contacts import LiveContacts, Sounding
from engine.workspace.assets.asset import Asset
from engine.workspace.store import Store


class PassingVessels:
    def __init__(self, store: Store, asset: Asset, monitor: Monitor, setups: Mapping[str, Setup]) -> None:
        """The `setups` are by the point's name."""
        source, archive = monitor.source, monitor.archive
        assert isinstance(source, SignalSource)
        assert archive
        self._source, self._ring, self._annunciator = source, archive.ring, monitor.annunciator
        self._points = {
            name: LiveContacts(store, asset, name, source, setup.channel or 0, setup.model)
            for name, setup in setups.items()
            if is_listenable(source.sample_rate_hz)
        }
        self._sounding: dict[str, list[Sounding]] = {}  # by the point's name

    def listen(self, *, is_last: bool) -> None:
        for name, point in self._points.items():
            for sounding in point.listen(self._ring):
                self._sounding[name], frame = sounding, point.heard_frames
                moment = Moment(frame / self._source.sample_rate_hz, self._source.clock_at(frame), frame)
                self._annunciator.hear(Update(Origin.CONTACTS, name, moment, tuple(map(_sign_of, sounding))))
            if is_last:
                point.finish()

    def save(self) -> None:
        """Raises `InputError` if the workspace cannot be written. Nothing is lost if it is called again."""
        for point in self._points.values():
            point.save(self._ring)

    def added_to(self, point: str, measured: Assessment) -> Assessment:
        """With the vessels that the point hears now. Any thread may call this."""
        heard = [each for each in self._sounding.get(point, ()) if each.is_heard]
        if not heard:
            return measured
        found = [(each.contact, replace(each.finding, span_s=None)) for each in heard]
        return replace(with_contacts(measured, found), episodes=measured.episodes)


def _sign_of(sounding: Sounding) -> Sign:
    """A contact that gets its name is the one that has raised its alarm already."""
    finding = sounding.finding
    if finding.names_cause:
        finding = replace(finding, yields_to=(CONTACT, UNKNOWN))
    return measured_sign(finding, Place(), is_seen=sounding.is_heard)
