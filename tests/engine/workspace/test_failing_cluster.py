"""A cluster that cannot do the work says why, and never hangs. Each is started here, on loopback."""

import threading
from dataclasses import replace

import pytest

from engine import api
from engine.errors import InputError
from engine.progress import Cancelled, Progress
from engine.workspace import cluster as on_cluster

distributed = pytest.importorskip("distributed")


@pytest.fixture
def cluster(monkeypatch):
    """Its worker is a thread of this process, so a test can say what the worker's diagnosis does."""
    monkeypatch.setattr(on_cluster, "CLUSTER_WAIT_S", 0.5)
    with distributed.LocalCluster(
        n_workers=1, processes=False, protocol="tcp://", host="127.0.0.1", dashboard_address=None
    ) as started:
        yield started


@pytest.fixture
def examples(simulated):
    return api.examples("bearing", simulated("bearing") / "test.csv")[:2]


@pytest.fixture
def predict(cluster, trained, examples):
    address = cluster.scheduler_address
    return lambda data=examples, **more: api.predict(trained("bearing"), data, scheduler=address, **more)


@pytest.fixture
def interrupt_with(monkeypatch):
    """Makes the worker call this, and then hang."""
    released = threading.Event()

    def arrange(action):
        monkeypatch.setattr(on_cluster, "diagnose_all", lambda *_: (action(), released.wait(20), [])[-1])

    yield arrange
    released.set()


def stop_workers(cluster):
    for worker in list(cluster.workers.values()):
        cluster.loop.add_callback(worker.close, executor_wait=False)


def test_a_scheduler_without_workers_is_named_with_the_remedy(cluster, predict):
    cluster.scale(0)
    cluster.sync(cluster._correct_state)
    with pytest.raises(InputError, match=r"has no workers. Start one with `dask worker tcp://127"):
        predict()


def test_workers_that_die_end_the_batch_with_a_message(cluster, predict, interrupt_with):
    interrupt_with(lambda: stop_workers(cluster))
    with pytest.raises(InputError, match=r"stopped before the work was done|has no workers"):
        predict()


def test_a_batch_can_be_cancelled_while_a_worker_hangs(predict, interrupt_with):
    progress = Progress()
    interrupt_with(progress.cancel)
    with pytest.raises(Cancelled):
        predict(progress=progress)


def test_an_error_on_a_worker_is_reported_as_the_clusters(predict, interrupt_with):
    interrupt_with(lambda: __import__("a_library_that_the_worker_lacks"))
    with pytest.raises(InputError, match=r"could not do the work .No module named .* installed"):
        predict()


def test_a_file_that_the_worker_lacks_fails_alone(predict, examples, tmp_path):
    found = predict([examples[0], replace(examples[1], path=tmp_path / "elsewhere.wav")])
    (problem,) = found.problems
    assert "worker has no such file" in problem
    assert found.table("recording").height == 1
