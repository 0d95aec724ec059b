"""A knock is both unknown to a model and a high crest factor."""

from engine.condition.condition import Condition
from engine.condition.finding import Finding
from engine.condition.state import State
from engine.evaluation.verdicts import unknown_code
from engine.live.standing import StandingFindings
from engine.pipelines.model_findings import finding_of_verdict, with_model
from engine.tasks.registry import get_task

KNOCK = Condition.of([Finding("crest_factor", State.WATCH, "Crest factor is high", "", "")])
SPAN = range(100, 200)


def unknown(model):
    return finding_of_verdict(get_task("bearing"), model, unknown_code(len(model.classes)))


def alarms_after_the_model(finding, announced_frame):
    standing = StandingFindings()
    assert standing.hear_model(finding, announced_frame)
    standing.model_upholds(["unknown"], SPAN.stop)
    return standing.hear_span(KNOCK, SPAN, 1, is_whole=True)


def test_it_is_one_finding(trained):
    assert with_model(KNOCK, Condition.of([unknown(trained("bearing"))])).keys == ("crest_factor",)


def test_it_alarms_once_whichever_is_first(trained):
    assert not alarms_after_the_model(unknown(trained("bearing")), SPAN.start + 50)
    standing = StandingFindings()
    assert standing.hear_span(KNOCK, SPAN, 1, is_whole=True)
    assert not standing.hear_model(unknown(trained("bearing")), SPAN.stop)


def test_a_machine_that_has_long_been_unknown_still_alarms_when_it_begins_to_knock(trained):
    assert alarms_after_the_model(unknown(trained("bearing")), SPAN.start - 50)
