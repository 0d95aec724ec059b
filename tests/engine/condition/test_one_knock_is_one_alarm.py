"""A knock is both unknown to a model and a high crest factor."""

from engine.condition.alarm import Alarm
from engine.condition.condition import Condition
from engine.condition.finding import Finding
from engine.condition.state import State
from engine.evaluation.verdicts import unknown_code
from engine.live.annunciator import Annunciator
from engine.live.updates import Moment, Origin, Sign, Update
from engine.pipelines.model_findings import finding_of_verdict, with_model
from engine.tasks.registry import get_task

KNOCK = Condition.of([Finding("crest_factor", State.WATCH, "Crest factor is high", "", "")])


def unknown(model):
    return finding_of_verdict(get_task("bearing"), model, unknown_code(len(model.classes)))


def alarms_for(*timed):
    """How many are raised by findings that begin at these seconds."""
    raised = []
    annunciator = Annunciator(
        lambda *_: Alarm("", "", ""), lambda alarm, is_news: is_news and raised.append(alarm)
    )
    for time_s, finding in timed:
        origin = Origin.MODEL if finding.key == "unknown" else Origin.INSTRUMENT
        annunciator.hear(Update(origin, "", Moment(time_s), (Sign(finding, finding.title),)))
    return len(raised)


def test_it_is_one_finding(trained):
    assert with_model(KNOCK, Condition.of([unknown(trained("bearing"))])).keys == ("crest_factor",)


def test_it_alarms_once_whichever_is_first(trained):
    by_model, (measured,) = unknown(trained("bearing")), KNOCK.findings
    assert [alarms_for((0, by_model), (5, measured)), alarms_for((0, measured), (5, by_model))] == [1, 1]


def test_a_machine_that_has_long_been_unknown_still_alarms_when_it_begins_to_knock(trained):
    assert alarms_for((0, unknown(trained("bearing"))), (100, KNOCK.findings[0])) == 2
