import json
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import soundfile

from engine import api
from engine.condition.levels import LevelMeter
from engine.live.monitor import Monitor
from engine.live.signal_judge import SignalJudge
from engine.live.sources import SignalBlock, SignalSource, numbered_channels
from engine.live.span_plan import SpanPlan
from engine.live.watch import Watch
from engine.tasks.registry import get_task

RATE_HZ = 1000
LIMITS = {"rms": (2, 4, 8)}


class Stream(SignalSource):
    name, can_wait = "stream", True

    def __init__(self, channels=("1",), rate_hz=RATE_HZ):
        self.channels, self.sample_rate_hz = channels, rate_hz

    def read(self):
        for block in self.blocks:
            return block
        raise EOFError


def noise(*stretches, seed=0):
    """Each stretch is (seconds, RMS)."""
    levels = np.concatenate([np.full(round(seconds * RATE_HZ), rms) for seconds, rms in stretches])
    return levels * np.random.default_rng(seed).standard_normal(len(levels))


def watched(*channels, names=None):
    """The spans' columns and the alarms of a stream that comes a tenth of a second at a time."""
    samples, source = np.column_stack(channels), Stream(names or numbered_channels(len(channels)))
    spans, alarms = [], []
    source.blocks = (samples[at : at + 100] for at in range(0, len(samples), 100))
    limits = api.user_limits("vessel", LIMITS)
    monitor = Monitor(
        source, Watch(task="vessel", limits=limits, on_condition=spans.append, on_alarm=alarms.append)
    )
    monitor.start()
    assert monitor.wait(30)
    monitor.stop()
    return [reading.columns for reading in spans], [alarm.text.split(". ")[0] for alarm in alarms]


def test_the_first_answer_comes_within_two_seconds_and_the_end_is_judged():
    spans, alarms = watched(noise((13, 1), (0.7, 11)))
    assert [(span["start_s"], span["end_s"]) for span in spans] == [
        (0, 1.8), (0, 5), (0, 7.5), (0, 10), (2.5, 12.5), (3.7, 13.7),
    ]  # fmt: skip
    assert [span["state"] for span in spans] == ["good"] * 5 + ["watch"]
    assert alarms == ["Watch: RMS (unscaled) is high"]


def test_a_finding_alarms_once_until_it_is_worse_or_has_cleared():
    stretches = (30, 3), (12, 1), (30, 3), (30, 5), (30, 3), (45, 1), (30, 3)
    _, alarms = watched(noise(*stretches))
    assert [text.split(":")[0] for text in alarms] == ["Watch", "Alert", "Watch"]


def test_a_finding_in_one_short_opening_span_is_shown_and_is_no_alarm():
    spans, alarms = watched(noise((1.8, 2.5), (20, 0.5)))
    assert (spans[0]["state"], alarms) == ("watch", [])


def test_each_channel_alarms_for_itself_and_a_spare_input_does_not():
    spans, alarms = watched(noise((20, 3)), noise((20, 0)), noise((20, 9)), noise((8, 1), (12, 0)))
    assert (spans[-1]["channel"], spans[-1]["channels_not_judged"]) == ("3", "2")
    assert sorted(alarms) == [
        "Danger: RMS (unscaled) is high on channel 3",
        "No signal: The source has gone silent on channel 4",
        "Watch: RMS (unscaled) is high on channel 1",
    ]


def test_a_tachometer_is_a_reference_and_is_not_judged(monkeypatch):
    seen, observe = [], LevelMeter.observe
    monkeypatch.setattr(LevelMeter, "observe", lambda *given: seen.append(given[1]) or observe(*given))
    pulses = 50.0 * (np.arange(12 * RATE_HZ) % 40 < 4)
    _, alarms = watched(pulses, noise((12, 1)), names=("tacho", "sensor"))
    (reference,) = seen[-1].references
    assert (alarms, reference.name) == ([], "tacho")
    assert np.array_equal(reference.samples, pulses[2 * RATE_HZ :])


def test_a_models_verdicts_do_not_wait_for_the_instrument(trained, monkeypatch):
    released, observe = threading.Event(), LevelMeter.observe
    monkeypatch.setattr(LevelMeter, "observe", lambda *given: released.wait(30) and observe(*given))
    task = get_task("vessel")
    generator = task.simulation.generator(task.healthy_label, 0)
    source = Stream(rate_hz=generator.sample_rate_hz)
    source.can_wait, frames = False, round(source.sample_rate_hz)
    judge = SignalJudge(source, Watch(trained("vessel")), task.context(), ThreadPoolExecutor(1))
    results = [judge.push(SignalBlock(generator.read(frames)[:, None], at * frames)) for at in range(12)]
    released.set()
    assert any(result.readings for result in results)
    assert not any(result.conditions for result in results)
    assert judge.finish(source_has_ended=False).conditions


def test_many_fast_channels_are_judged_more_rarely_and_wholly():
    plan = SpanPlan.of(Stream(numbered_channels(32), 48_000), 480_000)
    assert (plan.length, plan.hop) == (480_000, 240_000)


@pytest.mark.parametrize("seconds", [0.3, 14, 37])
def test_the_command_and_assess_agree_on_a_file(navdiag, tmp_path, seconds):
    path = tmp_path / "pump.wav"
    soundfile.write(path, noise((seconds - 0.2, 1), (0.2, 40)), RATE_HZ, "FLOAT")
    status, out, err = navdiag("monitor", "vessel", "--source", path, "--fast", "--limit", "rms=2,4,8")
    lines = [json.loads(line) for line in out.splitlines()]
    (row,) = api.assess("vessel", path, limits=LIMITS).table().to_dicts()
    assert (status, len(lines), lines[-1]["end_s"]) == (0, max(1, round(seconds / 10)), seconds)
    compared = ("state", "findings", "rms", "evidence")
    assert [lines[-1][name] for name in compared] == [row[name] for name in compared]
    assert (err.count("ALARM"), row["evidence"] in err, set(row) <= set(lines[-1])) == (1, True, True)


def test_each_simulated_bearing_has_the_findings_that_assess_gives(simulated):
    for example in api.examples("bearing", simulated("bearing") / "test.csv"):
        readings, (row,) = [], api.assess("bearing", example.path, **example.context.given()).rows
        api.monitor("bearing", example.path, fast=True, on_reading=readings.append, **example.context.given())
        assert [(reading.state, reading.assessment.values) for reading in readings] == [
            (row.state, row.values)
        ]


def test_a_limit_worsens_the_state_of_a_models_windows(trained, simulated):
    examples = api.examples("vessel", simulated("vessel") / "test.csv")
    plain, limited, alarms = [], [], []
    api.monitor(trained("vessel"), examples[0].path, fast=True, on_reading=plain.append)
    api.monitor(
        trained("vessel"), examples[0].path, fast=True, limits={"rms": (None, None, 1e-6)},
        on_reading=limited.append, on_alarm=alarms.append,
    )  # fmt: skip
    assert [reading.columns for reading in limited] == [each.columns | {"state": "danger"} for each in plain]
    assert sum(alarm.text.startswith("Danger: RMS") for alarm in alarms) == 1


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [(("sortie",), "needs a model"), (("network", "--limit", "a=1,2,3"), "no measurement 'a'")],
)
def test_a_table_that_nothing_can_judge_is_refused(navdiag, simulated, arguments, complaint):
    source = simulated(arguments[0]) / "test.csv"
    status, out, err = navdiag("monitor", *arguments, "--source", source, "--fast")
    assert (status, out, complaint in err) == (2, "", True)
