"""Which labels count as healthy, and the question that a lone label raises."""

from dataclasses import replace

import polars as pl
import pytest

from engine import api
from engine.core.parts import flatten
from engine.errors import LoneLabel
from engine.model import file as model_file
from engine.model.roles import describe_roles, ordered_classes, suggest_role
from engine.tasks.registry import get_task

HEALTHY = "normal|OK|Normal_0|healthy bearing|baseline 2|no fault|正常|正常状态|无故障|Normal_1200rpm|ＯＫ|1号泵正常|N"
NOT_HEALTHY = (
    "no good|link not ok|off-nominal|poor health|亚健康|不太正常|abnormal|not OK|NotOK|N_OK|normal?|正常？|!ok|ok=0"
    "|good but noisy|normal + knock|almost normal|health check failed|正常但有异响|N/A|1|"
)
FLAGS_AND_INDICES = (
    "health 0|ok:0|link_ok:0|good 0|health -1|health_20|health D|健康 30|No, fault"
    "|healthy:0|ok -1|health status 0|健康状态 30|LinkOk0"
)
NUMBERED = (
    "Normal_0|normal 2|baseline 2|healthy 3|Normal_1200rpm|OK"
    "|ok:1|ok-1|good_07|good 0hp|health 1200rpm|健康1号泵"
)
SUGGESTIONS = [
    *((task, FLAGS_AND_INDICES, None) for task in ("bearing", "network", "transmitter")),
    *((task, NUMBERED, "normal") for task in ("bearing", "network", "transmitter")),
    *((task, HEALTHY, "normal") for task in ("bearing", "network", "transmitter")),
    *((task, NOT_HEALTHY, None) for task in ("bearing", "network", "transmitter", "vessel")),
    ("transmitter", "clean|pure sine|Linear_2|clean signal", "normal"),
    ("transmitter", "non-linear|not clean|clean?|clipped sine", None),
    ("vessel", "background|Ambient noise 3|sea state 2|no vessels|背景噪声|海况3级|正常", "normal"),
    (
        "vessel",
        "not background|background + tug|background tug|背景中有船|非背景|ship noise|Ocean Wave",
        None,
    ),
    ("bearing", "inner|IR007_0|InnerRaceFault_vload_1|内圈轻微剥落", "inner"),
    ("bearing", "OR007@6_0|severe outer ring spall", "outer"),
    ("bearing", "no inner fault|not outer|inner?|内圈正常|inner or outer|ball ok", None),
]


@pytest.mark.parametrize(("task", "labels", "role"), SUGGESTIONS)
def test_only_the_whole_label_suggests_a_role(task, labels, role):
    suggested = {label: suggest_role(get_task(task), label) for label in labels.split("|")}
    assert suggested == dict.fromkeys(suggested, role)


def test_roles_are_told_in_a_sentence():
    task = get_task("network")
    assert describe_roles(task, ["OK", "down"], ["normal", None]).startswith("Only 'OK' counts as healthy")
    assert describe_roles(task, ["down"], [None]).startswith("No class counts as healthy")


@pytest.fixture
def stored_as(tmp_path, monkeypatch):
    """A model, as it is opened from a file that holds it under the given version."""

    def reopened(model, version):
        monkeypatch.setattr(model_file, "flatten", lambda *given: flatten(*given) | {"version": version})
        api.save_model(model, tmp_path / f"{version}.h5")
        return api.load_model(tmp_path / f"{version}.h5")

    return reopened


@pytest.mark.parametrize(
    ("task", "labels", "role"),
    [
        (
            "network",
            "no good|link not ok|off-nominal|poor health|亚健康|不太正常|normal?|good but noisy",
            None,
        ),
        (
            "network",
            "normal|normal pump-room|F1|not loaded|no fault|baseline before failure|ok no 2",
            "normal",
        ),
        ("network", FLAGS_AND_INDICES, None),
        ("network", NUMBERED, "normal"),
        ("vessel", "background + tug|背景中有船|非背景", None),
        ("vessel", "background pier|ambient without ships", "normal"),
    ],
)
def test_an_old_model_loses_only_the_healthy_roles_that_were_plainly_wrong(
    task, labels, role, request, stored_as
):
    released = api.load_model(request.config.rootpath / "tests" / "released" / task / "auto.h5")
    for label in labels.split("|"):
        model = replace(released, classes=("okay", label), roles=("normal", "normal"))
        opened = stored_as(model, 1)
        assert opened.roles == ("normal", role), label
        assert any("earlier release" in note for note in opened.validation.notes) == (role is None)
        assert stored_as(model, 2).roles == ("normal", "normal")  # since version 2, only a choice gives this


def test_an_old_baseline_stays_healthy_unless_its_label_names_a_fault(request, stored_as):
    released = api.load_model(request.config.rootpath / "tests" / "released" / "network" / "auto.h5")
    for label, role in {"node_down": None, "rack 7": "normal"}.items():
        assert stored_as(replace(released, classes=(label,), roles=("normal",)), 1).roles == (role,)


@pytest.mark.parametrize("label", ["node_down", "1"])
def test_a_lone_label_among_blank_rows_raises_a_question(label, navdiag, tmp_path):
    log, out = tmp_path / "log.csv", tmp_path / "model.h5"
    faulty = [20 <= row < 30 for row in range(60)]
    load = [row * 7 % 11 + 90.5 * is_faulty for row, is_faulty in enumerate(faulty)]
    pl.DataFrame({"load": load, "fault": [label if own else None for own in faulty]}).write_csv(log)
    status, _, message = navdiag("train", "network", log, "--out", out)
    assert status == 2
    assert not out.exists()
    assert "--label normal" in message
    assert f"--role {label}=normal" in message

    def roles(**answer):
        model = api.train("network", log, settings={"trees": 4}, validate=False, **answer)
        return dict(zip(model.classes, model.roles, strict=True))

    assert roles(label="normal") == {"normal": "normal", label: None}
    assert roles(roles={label: "normal"}) == {label: "normal"}
    assert roles(roles={label: "none"}) == {label: None}


def test_a_lone_label_on_recordings_raises_a_question(simulated):
    first, second, *_ = api.examples("bearing", simulated("bearing") / "train.csv")
    with pytest.raises(LoneLabel, match="--role 'pump \\(A\\)=normal'") as alone:
        api.train("bearing", [replace(first, label="pump (A)")])
    assert "--" not in alone.value.message
    with pytest.raises(LoneLabel, match=r"1 unlabelled recording.*--role outer=outer") as among_blanks:
        api.train("bearing", [replace(first, label="outer"), replace(second, label=None)])
    in_the_window = among_blanks.value.message
    assert "the rest is normal" in in_the_window
    assert "learn" not in in_the_window
    assert "--" not in in_the_window


@pytest.mark.parametrize(
    ("task", "label", "role"), [("bearing", "normal", "normal"), ("vessel", "Alder", None)]
)
def test_a_lone_normal_or_a_lone_vessel_needs_no_question(task, label, role):
    assert ordered_classes(get_task(task), [label], {}, unlabelled=3) == ((label,), (role,))
