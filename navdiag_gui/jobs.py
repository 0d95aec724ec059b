"""Work off the GUI thread. Each lane has its own thread, so that training never starves a view."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from engine.errors import InputError
from engine.messages import Message
from engine.progress import Cancelled, Progress
from navdiag_gui.interpreter import Pulse

T = TypeVar("T")


@dataclass(eq=False)
class _Job:
    title: str = ""
    abandoned: Callable[[], None] | None = None
    progress: Progress = field(default_factory=Progress)
    stage: str = ""
    share: float = 0.0


class Status(NamedTuple):
    """How far a lane's job has got."""

    text: str  # the job's title and its stage
    share: float  # from 0 to 1


class Lane(QObject):
    """Runs one job at a time. Starting another cancels it, and a cancelled job's result is never delivered.

    A job's `InputError` is emitted as `failed`. Any other exception is a bug, and is raised on the GUI thread.
    """

    busy_changed = Signal(bool)
    failed = Signal(InputError)
    loss = Signal(object, object, float)  # as `Progress.on_loss`; a `str` here would flatten the messages
    _arrived = Signal(object, object)  # a job, and what to do for it on the GUI thread

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1, "navdiag-lane")
        self._job: _Job | None = None  # the one whose result is awaited
        self._working = _Job()  # the one on the thread, which may be a cancelled one that has yet to stop
        self._closed = False
        self._pulse = Pulse(self)
        self._arrived.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._job is not None

    @property
    def status(self) -> Status:
        """The running job's stage and finished share. Displays poll this, so updates cost the job nothing."""
        job = self._job
        if job is None:
            return Status("", 0.0)
        if job.title and job.stage:
            return Status(Message("{job}: {stage}", job=job.title, stage=job.stage), job.share)
        return Status(job.title or job.stage, job.share)

    def run(
        self,
        work: Callable[[Progress], T],
        done: Callable[[T], object],
        title: str = "",
        abandoned: Callable[[], None] | None = None,
    ) -> None:
        """Call `work` on the lane's thread, and then `done` with its result on the GUI thread.

        `title` is shown while it runs. If it fails or is cancelled, `abandoned` is called in place of `done`.
        """
        if self._closed:
            return
        self._cancel_job()
        job = self._job = _Job(title, abandoned)

        def update(stage: str, share: float) -> None:
            job.stage, job.share = stage, share

        def report_loss(stage: str, curve: str, value: float) -> None:
            self._post(job, lambda: self.loss.emit(stage, curve, value))

        job.progress = Progress(update, report_loss, give_way=self._pulse.give_way)
        self._pulse.beat()
        self._pulse.start()
        self._thread.submit(self._work, job, work, done)
        self.busy_changed.emit(True)

    def reporter(self, show: Callable[[T], None]) -> Callable[[T], None]:
        """For a job's early results: a function for its work to call, which calls `show` on the GUI thread."""
        return lambda value: self._post(self._working, lambda: show(value))

    def cancel(self) -> None:
        """Give up the job at once. Its thread stops at the next check of its progress."""
        self._cancel_job()

    def close(self) -> None:
        """Cancel, and wait for the thread to end."""
        self._closed = True
        self.cancel()
        self._thread.shutdown(cancel_futures=True)

    def _cancel_job(self) -> None:
        if self._job:
            self._job.progress.cancel()
            self._finish(self._job.abandoned)

    def _work(self, job: _Job, work: Callable[[Progress], T], done: Callable[[T], object]) -> None:
        """On the lane's thread."""
        self._working = job
        outcome: T | BaseException
        try:
            job.progress.check()
            outcome = work(job.progress)
        except Cancelled:
            return
        except BaseException as error:
            outcome = error
        self._post(job, lambda: self._conclude(job, outcome, done))

    def _post(self, job: _Job, action: Callable[[], None]) -> None:
        """From the lane's thread: have `action` called on the GUI thread, unless the job is cancelled by then."""
        self._arrived.emit(job, action)

    def _deliver(self, job: _Job, action: Callable[[], None]) -> None:
        if job is self._job:
            action()

    def _conclude(self, job: _Job, outcome: T | BaseException, done: Callable[[T], object]) -> None:
        self._finish(job.abandoned if isinstance(outcome, BaseException) else None)
        if isinstance(outcome, InputError):
            self.failed.emit(outcome)
        elif isinstance(outcome, BaseException):
            raise outcome  # to the application's handler of unexpected errors
        else:
            done(outcome)

    def _finish(self, then: Callable[[], None] | None) -> None:
        self._job = None
        self._pulse.stop()
        if then:
            then()
        self.busy_changed.emit(False)


class SavingLane(Lane):
    """For writing files: every job runs to its end, in turn, even when the window closes."""

    def run_to_end(self, work: Callable[[Progress], T], done: Callable[[T], None]) -> None:
        """As `run`, but after the jobs that came before it, none of which is cancelled."""
        if not self._closed:
            self._job = _Job()
            self._thread.submit(self._work, self._job, work, done)

    def cancel(self) -> None:
        """Saving is never cancelled."""

    def close(self) -> None:
        self._closed = True
        self._thread.shutdown()

    def _deliver(self, job: _Job, action: Callable[[], None]) -> None:
        if not self._closed:
            action()

    def _conclude(self, job: _Job, outcome: T | BaseException, done: Callable[[T], object]) -> None:
        newest = self._job
        try:
            super()._conclude(job, outcome, done)
        finally:
            if self._job is None and newest is not job:  # the lane is busy until its newest job has ended
                self._job = newest


class LatestLane(Lane):
    """For views that follow the mouse: the running job finishes, and then only the newest request runs."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._waiting: Callable[[], None] | None = None  # makes the newest request again

    def request(self, work: Callable[[Progress], T], done: Callable[[T], None]) -> None:
        """As `run`, but it waits for the running job, and takes the place of any request that is waiting."""
        if self.busy:
            self._waiting = lambda: self.request(work, done)
        else:
            self.run(work, done)

    def cancel(self) -> None:
        self._waiting = None
        super().cancel()

    def _conclude(self, job: _Job, outcome: T | BaseException, done: Callable[[T], object]) -> None:
        super()._conclude(job, outcome, done)
        if self._waiting:
            waiting, self._waiting = self._waiting, None
            waiting()
