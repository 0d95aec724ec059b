import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import api
from engine.condition.alarm import Alarm
from engine.condition.assessment import Assessment
from engine.condition.condition import Condition
from engine.condition.finding import Finding
from engine.condition.state import State
from engine.live.alarm_rules import AlarmRules
from engine.live.annunciator import Annunciator
from engine.live.causes import Kinship
from engine.live.equipment import Equipment
from engine.live.updates import Moment, Origin, Sign, Update


def fault(key, state=State.ALERT, **more):
    return Finding(key, state, key, "", "", names_cause=True, **more)


def symptom(key, state=State.WATCH):
    return Finding(key, state, key, "", "")


OUTER, SILENT = fault("outer"), Finding("no_signal", State.NO_SIGNAL, "no_signal", "", "")


class Panel:
    """An annunciator, the last version of each of its alarms, and the states that were news."""

    def __init__(self, *, is_one_asset=True, is_one_machine=True, **rules):
        self.alarms, self.news = {}, []
        rules = AlarmRules(**{"clear_after_s": 0, **rules})
        self.annunciator = Annunciator(
            lambda *_: Alarm("", "source", "none"), self.tell, rules, Kinship(is_one_asset, is_one_machine)
        )

    def tell(self, alarm, is_news):
        self.alarms[alarm.key] = alarm
        self.news += [alarm.state] if is_news else []

    def hear(self, time_s, *findings, place="de", origin=Origin.INSTRUMENT, is_seen=True, assessment=None):
        signs = tuple(Sign(finding, finding.key, is_seen) for finding in findings)
        self.annunciator.hear(Update(origin, place, Moment(time_s), signs, assessment))
        return self

    @property
    def active(self):
        return [alarm.text for alarm in self.alarms.values() if not alarm.cleared]


def test_a_fault_that_both_name_alarms_once_whichever_is_first():
    model_first = Panel().hear(0, OUTER, origin=Origin.MODEL)
    model_first.hear(1, fault("bearing", yields_to=("outer",))).hear(2, OUTER)
    assert model_first.news == ["alert"]
    assert model_first.hear(3, fault("outer", State.DANGER)).news == ["alert", "danger"]
    instrument_first = Panel().hear(0, OUTER).hear(1, OUTER, symptom("unknown"), origin=Origin.MODEL)
    assert (instrument_first.news, len(model_first.alarms)) == (["alert"], 1)


def test_a_fault_with_its_symptoms_at_every_point_is_one_alarm_that_names_it():
    panel = Panel().hear(0, symptom("velocity", State.DANGER), place="nde")
    panel.hear(3, fault("bearing", yields_to=("outer",)), symptom("crest")).hear(6, OUTER).hear(
        9, OUTER, place="fan"
    )
    (alarm,) = panel.alarms.values()
    assert (alarm.text, alarm.state, alarm.points) == ("velocity outer", "danger", ("nde", "de", "fan"))
    assert panel.news == ["danger"]


def test_another_cause_or_a_later_place_is_another_alarm():
    panel = Panel().hear(0, OUTER).hear(5, OUTER, fault("unbalance")).hear(600, OUTER, place="nde")
    assert panel.active == ["outer", "unbalance", "outer"]


def test_channels_of_no_one_asset_alarm_apart_unless_they_fall_silent_together():
    panel = Panel(is_one_asset=False)
    for place in "12":
        panel.hear(0, OUTER, place=place).hear(0, SILENT, place=f"spare {place}")
    assert panel.active == ["outer", "no_signal", "outer"]


@pytest.mark.parametrize(("is_one_machine", "expected"), [(True, ["cpu"]), (False, ["cpu", "heat"])])
def test_a_limit_that_is_passed_later_is_news_unless_it_measures_the_same_machine(is_one_machine, expected):
    panel = Panel(is_one_machine=is_one_machine).hear(0, symptom("cpu"))
    assert panel.hear(600, symptom("cpu"), symptom("heat")).active == expected


def test_a_fault_that_had_long_eased_alarms_again_when_it_is_back_at_its_worst():
    at_its_worst, eased = fault("outer", State.DANGER), fault("outer", State.WATCH)
    panel = Panel().hear(0, at_its_worst).hear(600, eased).hear(1200, at_its_worst).hear(1300, eased)
    assert panel.hear(5000, eased).news == ["danger"]
    assert (panel.hear(5100, at_its_worst).news, panel.active) == (["danger", "danger"], ["outer"])


def test_a_delay_passes_over_what_only_lingers():
    panel = Panel(delay_s=15).hear(0, OUTER).hear(20, OUTER, is_seen=False).hear(25)
    assert panel.hear(30, OUTER).hear(44, OUTER).news == []
    assert panel.hear(45, OUTER).news == ["alert"]


def test_a_fault_that_returns_in_time_is_the_same_alarm():
    panel = Panel(clear_after_s=60).hear(0, OUTER).hear(59).hear(61, OUTER).hear(120)
    assert (panel.active, len(panel.alarms)) == (["outer"], 1)
    assert panel.hear(121).active == []
    assert len(panel.hear(122, OUTER).alarms) == 2


def test_a_rate_alarms_once_until_it_has_recovered():
    (limit,) = api.user_limits("sortie", {"prediction": (None, 80, None)})
    panel, raised = Panel(), []
    for day, rate in enumerate((90, 79, 80.5, 79, 95, 70)):
        measurement = limit.quantity.of(rate)
        row = Assessment("", None, None, None, Condition.of([]), (measurement,), {limit.key: limit})
        raised.append(
            len(panel.hear(day, *filter(None, [limit.finding_in(measurement)]), assessment=row).news)
        )
    assert raised == [0, 1, 1, 1, 1, 2]
    assert [alarm.value.value for alarm in panel.alarms.values()] == [79, 70]


def test_a_lost_signal_does_not_clear_a_fault():
    panel = Panel().hear(0, OUTER).hear(100, SILENT).hear(9000, SILENT)
    assert panel.active == ["outer", "no_signal"]
    assert panel.hear(9001).active == []


@pytest.mark.parametrize(("alarm_when_stopped", "expected"), [(True, ["stopped"]), (False, [])])
def test_a_machine_on_standby_need_not_alarm(alarm_when_stopped, expected):
    assert (
        Panel(alarm_when_stopped=alarm_when_stopped).hear(0, fault("stopped", State.NO_SIGNAL)).active
        == expected
    )


def test_after_a_restart_a_fault_that_goes_on_is_no_news_and_one_that_ended_clears():
    before = Panel().hear(0, OUTER).hear(500, fault("inner"), place="nde")
    after = Panel()
    after.annunciator.resume(before.alarms.values())
    after.hear(0).hear(0, place="nde").hear(10, OUTER).hear(59, place="nde")
    assert after.alarms == {}
    after.hear(60, place="nde")
    assert ([alarm.text for alarm in after.annunciator.active], after.news) == (["outer"], [])


FINDINGS = [
    OUTER,
    fault("outer", State.DANGER),
    fault("inner", State.WATCH),
    symptom("rms", State.ALERT),
    SILENT,
]


@given(
    st.lists(st.tuples(st.sampled_from("ab"), st.lists(st.sampled_from(FINDINGS), unique_by=lambda f: f.key)))
)
def test_whatever_stands_has_an_active_alarm_as_bad_and_all_clear_in_the_end(steps):
    panel = Panel()
    for step, (place, findings) in enumerate(steps):
        panel.hear(40 * step, *findings, place=place)
        for finding in findings:
            assert any(
                place in alarm.points and alarm.state.severity() >= finding.state.severity()
                for alarm in panel.annunciator.active
            )
    assert panel.hear(1e6, place="a").hear(1e6, place="b").active == []


def test_an_interface_that_feeds_two_assets_alarms_once_and_apart_from_another():
    panel = Panel()
    equipment = Equipment(panel.tell)
    equipment.titles = {name: name for name in ("Pump 1", "Pump 2", "Bow")}
    for name, asset in [("USB 18", "Pump 1"), ("USB 18", "Pump 2"), ("Hydrophone", "Bow")]:
        equipment.report(name, "The source is lost", asset)
    assert [(alarm.source, alarm.asset) for alarm in equipment.active] == [
        ("USB 18", "Pump 1, Pump 2"),
        ("Hydrophone", "Bow"),
    ]


def test_a_faint_fault_that_comes_and_goes_is_one_alarm():
    panel = Panel(clear_after_s=120)
    for glimpse_s in (0, 240):
        panel.hear(glimpse_s, OUTER)
        for later_s in range(1, 8):
            panel.hear(glimpse_s + later_s, OUTER, is_seen=False)
        panel.hear(glimpse_s + 200)
    assert (len(panel.alarms), panel.active) == (1, ["outer"])
    assert panel.hear(900).active == []
