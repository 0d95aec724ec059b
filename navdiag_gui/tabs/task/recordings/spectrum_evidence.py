"""A recording's evidence, in which the spectrum view stands for the plain spectrum."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from PySide6.QtCore import QTimer

from engine.condition.assessment import Assessment
from engine.controllers.analyser_sources import Overlay, Subject, assessed_subject
from engine.data.examples import Example
from engine.figures.types import SPECTRUM, Axis, Chart, Figure
from navdiag_gui.jobs import Lane
from navdiag_gui.plots.analyser.panel import SETTLE_MS, Analyser
from navdiag_gui.plots.waveform import Waveform
from navdiag_gui.tabs.task.recordings.evidence_view import EvidenceView

_UNMARKED = Chart(SPECTRUM, Axis(""), Axis(""), ())  # for a task that draws no spectrum of its own


class SpectrumEvidence(EvidenceView):
    """The spectrum is of the waveform's region, or else of what is in view there."""

    def __init__(self, task_name: str, waveform: Waveform) -> None:
        super().__init__()
        self._waveform = waveform
        self.analyser = Analyser(task_name)
        self.analyser.drop_frame()
        self.add_page(self.analyser)
        self._is_analysing = False
        self._lane = Lane(self)
        self._settle = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._lane.failed.connect(self.analyser.show_problem)
        self._settle.timeout.connect(self._follow_waveform)
        waveform.range_changed.connect(self._settle.start)
        waveform.region_changed.connect(self._follow_waveform)
        self.analyser.filter_changed.connect(waveform.show_band)

    def show_recording(self, example: Example, row: Assessment, baseline: Overlay | None) -> None:
        self._lane.run(lambda _: assessed_subject(example, row, baseline), self._show_subject)

    def clear(self) -> None:
        self._lane.cancel()
        self.analyser.show_subject(None)
        super().show_figures(())

    def show_figures(self, figures: Sequence[Figure]) -> None:
        own = next((each for each in figures if isinstance(each, Chart) and each.title == SPECTRUM), None)
        self.analyser.stand_for(own)
        super().show_figures(figures if own else (*figures, _UNMARKED))

    def show_figure(self, figure: Figure | None, *, keep_view: bool = False) -> None:
        self._is_analysing = isinstance(figure, Chart) and figure.title == SPECTRUM
        if self._is_analysing:
            self.title.setText(SPECTRUM)
            self.show_page(self.analyser)
        else:
            super().show_figure(figure, keep_view=keep_view)

    def figure(self) -> Figure | None:
        return self.analyser.figure() if self._is_analysing else super().figure()

    @contextmanager
    def without_controls(self) -> Iterator[None]:
        with super().without_controls(), self.analyser.without_controls():
            yield

    def _show_subject(self, subject: Subject) -> None:
        self.analyser.show_subject(subject)
        self._follow_waveform()

    def _follow_waveform(self) -> None:
        self.analyser.show_span(self._waveform.region_s or self._waveform.visible_s)


@dataclass(frozen=True)
class SignalLook:
    """How a task fills its Signal page."""

    evidence: type[SpectrumEvidence] = SpectrumEvidence
    heights: tuple[int, int] = (2, 3)  # the shares of the waveform and the evidence
    widths: tuple[int, int] = (5, 4)  # those of the plots and the words
    words_width: int = (
        360  # the least: pixels in which a value and three levels can be read beside a short name
    )
    splitters: str = ""  # begins the names under which a user's own shares are remembered


USUAL_LOOK = SignalLook()
