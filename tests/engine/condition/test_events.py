"""The rule that makes events, on windows written as marks.

`n` is healthy, `-` has no signal and `?` is just past the novelty threshold, `!` far past it. `o` and `i` are
faults of which the model is fairly sure, and `O` and `I` the same beyond doubt.
"""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.condition.events import EventFinder, EventRule, find_events
from engine.condition.incidents import Incidents, incident_measures
from engine.data.timeline import Timeline
from engine.evaluation.verdicts import Verdicts
from engine.pipelines.recordings.diagnosis import overall_verdict
from engine.tasks.registry import get_task

HEALTHY = np.array([True, False, False])
RULE, LOG_RULE = EventRule(), get_task("network").event_rule
PROBABILITIES = {"o": [0.1, 0.9, 0], "i": [0.1, 0, 0.9], "O": [0, 1, 0], "I": [0, 0, 1]}
any_marks = st.lists(
    st.tuples(st.sampled_from("nnn-?!oiOI"), st.integers(1, 30)), min_size=1, max_size=15
).map(lambda runs: "".join(mark * length for mark, length in runs))


def verdicts_of(marks):
    probabilities = np.array([PROBABILITIES.get(mark, [1.0, 0, 0]) for mark in marks])
    novelty = np.array([{"?": 1.05, "!": 50, "-": np.nan}.get(mark, 0.5) for mark in marks])
    return Verdicts(("normal", "outer", "inner"), probabilities, novelty, 1.0)


def judged(marks, rule=RULE):
    """The overall verdict, and the names that were announced."""
    verdicts = verdicts_of(marks)
    finder = find_events(rule, verdicts, HEALTHY)
    overall = overall_verdict(verdicts, HEALTHY, finder)
    return overall, [verdicts.answers[entry.code] for entry in finder.announcements]


@pytest.mark.parametrize(
    ("marks", "verdict", "alarms"),
    [
        ("n" * 50 + "o" * 6 + "n" * 50, "outer", ["outer"]),
        ("o" * 5 + "n" * 50, "outer", ["outer"]),
        ("n" * 50 + "oo" + "n" * 50, "normal", []),
        ("n" * 20 + "oooo" + "n" * 20, "normal", []),
        ("n" * 50 + "OO" + "n" * 50, "outer", ["outer"]),
        ("!" + "n" * 50, "unknown", ["unknown"]),
        ("n" * 50 + "!", "unknown", ["unknown"]),
        ("oonnnnnnnn" * 9, "outer", ["outer"]),
        (("?" + "n" * 20) * 30, "normal", []),
        ("n" * 50 + "?" * 9, "unknown", ["unknown"]),
        ("?" * 50 + "o" * 6, "outer", ["unknown", "outer"]),
        ("-------OOO" * 6, "outer", ["no_signal", "outer"]),
        (("??" + "n" * 14) * 4, "unknown", ["unknown"]),
        ("nn!oooooooo?nn", "outer", ["outer"]),
        ("nnn" + "-" * 20, "no_signal", ["no_signal"]),
        ("-" * 50 + "o" * 6, "outer", ["no_signal", "outer"]),
        ("ooooonooooonooooo", "outer", ["outer"]),
        ("ooooo" + "n" * 100 + "ooooo", "outer", ["outer", "outer"]),
        ("o?o?o?o?iiiii-----", "inner", ["outer", "inner", "no_signal"]),
        ("nnooonnnn", "outer", ["outer"]),
        ("no", "outer", ["outer"]),
        ("n", "normal", []),
    ],
)
def test_lasting_recurring_and_certain_faults_make_events_without_chatter(marks, verdict, alarms):
    overall, announced = judged(marks)
    assert (overall.prediction[0], announced) == (verdict, alarms)


@pytest.mark.parametrize(
    ("marks", "events"),
    [
        ("nnOOnnnniinnniinn", [(2, 3, "outer"), (8, 14, "inner")]),
        ("nn?OOnnnninininnn", [(2, 4, "outer"), (9, 13, "inner")]),
        ("nnOOnnnninnnnnnnn", [(2, 8, "outer")]),
        ("nnonononiniiniinn", [(2, 14, "inner")]),
    ],
)
def test_a_brief_certain_fault_is_not_renamed_for_milder_ones_that_follow(marks, events):
    verdicts = verdicts_of(marks)
    found = find_events(LOG_RULE, verdicts, HEALTHY).events
    assert [(event.first, event.last, verdicts.answers[event.code]) for event in found] == events


def test_a_stranger_that_briefly_resembles_a_vessel_stays_a_stranger():
    assert judged("?" * 50 + "o" * 6, get_task("vessel").event_rule)[0].prediction[0] == "unknown"


def test_a_proven_event_is_announced_when_listening_stops():
    verdicts, finder = verdicts_of("n" * 20 + "!"), EventFinder(RULE, len(HEALTHY))
    finder.push(verdicts.codes, RULE.weights(verdicts, HEALTHY))
    assert not finder.announcements
    finder.interrupt()
    assert len(finder.announcements) == 1


def test_the_confidence_of_health_is_that_of_the_whole_recording():
    overall, _ = judged("n" * 17 + "o?-")
    assert (overall.prediction[0], overall.confidence[0]) == ("normal", pytest.approx(17.1 / 20))


@settings(max_examples=300)
@given(
    marks=any_marks,
    rule=st.sampled_from([RULE, LOG_RULE, get_task("vessel").event_rule]),
    cuts=st.lists(st.integers(0, 200), max_size=8),
)
def test_any_batches_give_the_same_events_and_the_verdict_is_one_of_the_alarms(marks, rule, cuts):
    verdicts = verdicts_of(marks)
    whole, batched = find_events(rule, verdicts, HEALTHY), EventFinder(rule, len(HEALTHY))
    for rows in np.split(np.arange(len(marks)), sorted(cuts)):
        batched.push(verdicts.codes[rows], rule.weights(verdicts, HEALTHY)[rows])
    batched.finish()
    assert (batched.events, batched.announcements) == (whole.events, whole.announcements)
    overall, announced = judged(marks, rule)
    assert overall.prediction[0] in (announced or ["normal"])
    for event in whole.events:
        assert event.code in verdicts.codes[event.first : event.last + 1]


def test_incidents_are_followed_for_each_device_and_counted():
    marks = "nnnOnOnnnnnnnninnnnnnnnnnnnnnnIn" + "nnnnnnoo" + "onnnnnnn"
    truth = np.array([int(mark) for mark in "00111000000000000000220000000000" + "0" * 16])
    first = np.repeat([0, 32, 40], [32, 8, 8])
    timeline = Timeline(np.arange(48), first, np.arange(48) * 86_400 / 47)
    found = Incidents.of(LOG_RULE, verdicts_of(marks), HEALTHY, timeline)
    assert (found.starts.tolist(), found.ends.tolist(), found.codes.tolist()) == ([3, 30], [14, 30], [1, 2])
    assert incident_measures(LOG_RULE, truth, verdicts_of(marks), HEALTHY, timeline) == {
        "Normal rows flagged %": round(100 * 6 / 43, 2), "Incidents": 2, "Incidents caught %": 50,
        "Mean detection delay (s)": 1838.3, "False alarms a day": 1,
    }  # fmt: skip
