import gettext
import hashlib
import shutil
import subprocess
import sys
from dataclasses import replace

import polars as pl
import pytest

from engine import api
from engine.errors import InputError
from engine.messages import use_translations
from engine.pipelines.recordings import diagnosing
from engine.progress import Cancelled, Progress
from engine.report import content, writers
from engine.tasks.registry import TITLES
from engine.workspace import label_files
from engine.workspace.store import Store

HOSTILE = {"outer": "=1+1", "inner": "<img src=x>", "ball": "滚动体 $a$", "normal": "正常"}


@pytest.fixture
def examples(simulated):
    return api.examples("bearing", simulated("bearing") / "train.csv")


def test_an_interrupted_batch_resumes_where_it_stopped(trained, examples, tmp_path, monkeypatch):
    progress = Progress(lambda _, share: share > 0.6 and progress.cancel())
    with pytest.raises(Cancelled):
        api.predict(trained("bearing"), examples, journal=tmp_path / "journal", progress=progress)
    whole, calls, real = api.predict(trained("bearing"), examples).table(), [], diagnosing.diagnose
    monkeypatch.setattr(diagnosing, "diagnose", lambda *arguments: calls.append(1) or real(*arguments))
    assert api.predict(trained("bearing"), examples, journal=tmp_path / "journal").table().equals(whole)
    assert len(calls) == 4


def test_a_two_worker_cluster_gives_the_results_of_one_process(trained, examples):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        found = api.predict(trained("bearing"), examples * 3, scheduler=cluster.scheduler_address).table()
    assert found.equals(api.predict(trained("bearing"), examples * 3).table())


def test_two_processes_on_one_workspace_lose_nothing(tmp_path):
    script = (
        "import sys, pathlib; from engine.workspace.store import Store\n"
        "for n in range(60): Store(pathlib.Path(sys.argv[1])).put('s', {sys.argv[2] + str(n): n})"
    )
    writers = [subprocess.Popen([sys.executable, "-c", script, tmp_path / "w", name]) for name in "ab"]
    assert [writer.wait() for writer in writers] == [0, 0]
    assert len(Store(tmp_path / "w").section("s")) == 120


def test_a_damaged_workspace_is_named(tmp_path):
    (tmp_path / "workspace.sqlite").write_text("no database" * 99)
    with pytest.raises(InputError, match="workspace could not be used"):
        Store(tmp_path).section("s")


def test_labels_survive_a_manifest_an_audacity_track_and_a_raven_table(examples, tmp_path):
    parts = [
        replace(examples[0], label=label, start_s=at + 0.25, end_s=at + 1.0)
        for at, label in enumerate(HOSTILE.values())
    ]
    label_files.write_manifest(parts, tmp_path / "labels.csv")
    assert [
        replace(own, path=own.path.resolve(), file=examples[0].file)
        for own in api.examples("bearing", tmp_path / "labels.csv")
    ] == parts
    for raven in (False, True):
        label_files.write_track(parts, tmp_path / "labels.txt", raven=raven)
        assert label_files.read_track(tmp_path / "labels.txt", examples[0]) == parts


def test_hostile_and_chinese_labels_stay_text_in_every_output(navdiag, examples, tmp_path):
    model = api.train(
        "bearing",
        [replace(own, label=HOSTILE[own.label]) for own in examples],
        settings={"trees": 9},
        validate=False,
    )
    api.save_model(model, tmp_path / "m.h5")
    shutil.copytree(examples[0].path.parent, tmp_path / "泵", ignore=shutil.ignore_patterns("test-*"))
    for report in ("r.html", "r.pdf"):
        assert (
            navdiag(
                "predict",
                tmp_path / "m.h5",
                tmp_path / "泵",
                "--out",
                tmp_path / "p.xlsx",
                "--report",
                tmp_path / report,
            )[0]
            == 0
        )
    assert set(HOSTILE.values()) <= set(pl.read_excel(tmp_path / "p.xlsx")["prediction"])
    page = (tmp_path / "r.html").read_text("utf-8")
    assert ("<img src=x>" in page, "&lt;img src=x&gt;" in page, "SIMULATED" in page) == (False, True, True)
    if shutil.which("pdftotext"):
        text = subprocess.check_output(["pdftotext", "-layout", tmp_path / "r.pdf", "-"]).decode()
        assert all(word in text for word in ("=1+1", "<img", "正常", "泵"))


@pytest.mark.parametrize("task", TITLES)
def test_every_task_reports_on_a_diagnosis_and_an_evaluation(navdiag, trained, simulated, tmp_path, task):
    api.save_model(trained(task), tmp_path / "m.h5")
    first = api.examples(task, simulated(task) / "test.csv")[0].path
    navdiag(
        "predict", tmp_path / "m.h5", first, "--out", tmp_path / "p.csv", "--report", tmp_path / "one.html"
    )
    navdiag("evaluate", tmp_path / "m.h5", simulated(task) / "test.csv", "--report", tmp_path / "scores.pdf")
    assert hashlib.sha256(first.read_bytes()).hexdigest() in (tmp_path / "one.html").read_text("utf-8")
    assert (tmp_path / "scores.pdf").stat().st_size > 20_000


def test_a_report_is_rendered_when_it_is_written_and_is_recognised_in_any_language(
    trained, examples, tmp_path
):
    class Chinese(gettext.NullTranslations):
        def gettext(self, message):
            words = {
                "{task} batch": "{task}批次",
                "File": "<文件>",
                "Page {number}": "第 {number} 页",
                "en": "zh",
            }
            return words.get(message, message)

    model = trained("bearing")
    report = content.batch_report(model, api.predict(model, examples[:2]).results, Progress())
    use_translations(Chinese())
    try:
        for name in ("r.html", "r.pdf") * 2:  # the second replaces the first
            writers.write_report(report, tmp_path / name)
    finally:
        use_translations(None)
    page = (tmp_path / "r.html").read_text("utf-8")
    assert all(text in page for text in ("批次</h1>", "&lt;文件&gt;", 'lang="zh"', "<footer>NavDiag "))
    if shutil.which("pdftotext"):
        text = subprocess.check_output(["pdftotext", tmp_path / "r.pdf", "-"]).decode()
        assert all(word in text for word in ("批次", "<文件>", "页"))
