"""The Signal page of the vessel task: LOFAR has the room, and the matches are those of the selection."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QObject, QTimer

from engine import api
from engine.controllers.vessel import VesselController
from engine.data.examples import Excerpt
from engine.figures.types import Detail, Evidence, Figure, HeatMap
from engine.tasks.vessel.figures.lofar import LOFAR
from navdiag_gui.jobs import Lane
from navdiag_gui.plots.canvas import COLOUR_BAR_MARGIN
from navdiag_gui.plots.waveform import Waveform
from navdiag_gui.tabs.task.recordings.signal_page import SignalPage
from navdiag_gui.tabs.task.recordings.spectrum_evidence import SignalLook, SpectrumEvidence
from navdiag_gui.tabs.task.vessel.lofar_view import LofarView

SETTLE_MS = 300
LONGEST_MATCHED_S = 600  # of a selection. Of a longer one it is the middle.
ZOOMED_SHARE = 0.9  # a view of less of the recording than this counts as a selection


class LofarEvidence(SpectrumEvidence):
    """The LOFAR view stands for the figure of that title, and zooms with the waveform."""

    keeps_choice = True

    def __init__(self, task_name: str, waveform: Waveform) -> None:
        self.lofar, self._is_on_lofar = LofarView(), False
        self._whole: HeatMap | None = None  # the picture that came with the recording
        super().__init__(task_name, waveform)
        self.lofar.drop_frame()
        self.add_page(self.lofar)
        waveform.canvas.set_right_margin(COLOUR_BAR_MARGIN)
        waveform.range_changed.connect(lambda: self.lofar.show_span(*waveform.visible_s))
        self.lofar.panned.connect(waveform.show_span)

    def clear(self) -> None:
        self._whole = None
        self.lofar.show_signal(None)
        super().clear()

    def show_figures(self, figures: Sequence[Figure]) -> None:
        whole = next((each for each in figures if isinstance(each, HeatMap) and each.title == LOFAR), None)
        if whole and whole.x.limits and self._whole is None and (source := self._waveform.source):
            self._whole = whole
            signal = Excerpt(source.channel, source.sample_rate_hz, *source.span(*whole.x.limits))
            self.lofar.show_signal(signal, ready=whole)
            if not all(abs(a - b) < 1 for a, b in zip(self._waveform.visible_s, whole.x.limits, strict=True)):
                self.lofar.show_span(*self._waveform.visible_s)
        super().show_figures(figures)

    def show_figure(self, figure: Figure | None, *, keep_view: bool = False) -> None:
        self._is_on_lofar = isinstance(figure, HeatMap) and figure.title == LOFAR
        super().show_figure(None if self._is_on_lofar else figure, keep_view=keep_view)
        if self._is_on_lofar:
            self.title.setText(LOFAR)
            self.show_page(self.lofar)

    def figure(self) -> Figure | None:
        return self.lofar.figure() if self._is_on_lofar else super().figure()


LOOK = SignalLook(LofarEvidence, heights=(3, 7), widths=(7, 3), words_width=260, splitters="vessel ")


class SelectionMatches(QObject):
    """Shows the evidence of the region; or else of what is in view; or else of the finding that is chosen."""

    def __init__(self, controller: VesselController, page: SignalPage) -> None:
        super().__init__(page)
        self._controller, self._page, self._lane = controller, page, Lane(self)
        self._shown_s: tuple[float, float] | None = None  # None for the evidence of the whole recording
        self._settle = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._settle.timeout.connect(self._follow)
        self._lane.failed.connect(lambda error: self._show(Evidence("", (Detail(error.reason),))))
        page.waveform.range_changed.connect(self._settle.start)
        page.waveform.region_changed.connect(self._follow)
        page.evidence_shown.connect(self._start_anew)

    def _start_anew(self) -> None:
        self._shown_s = None
        self._lane.cancel()
        self._follow()

    def _selected_s(self) -> tuple[float, float] | None:
        waveform, inspection, finding = (
            self._page.waveform,
            self._page.inspection,
            self._page.findings.finding,
        )
        if not (waveform.source and inspection):
            return None
        first_s, last_s = inspection.assessed.source.stated_span_s or (0, waveform.source.duration_s)
        last_s = min(last_s, waveform.source.duration_s)

        def is_narrow(start_s: float, end_s: float) -> bool:
            """A view that has moved off the inspected part counts too, however wide it is."""
            return min(end_s, last_s) - max(start_s, first_s) < ZOOMED_SHARE * (last_s - first_s)

        spans_s = (waveform.visible_s, finding.span_s if finding else None)
        narrow = (span for span in spans_s if span and is_narrow(*span))
        return waveform.region_s or next(narrow, None)

    def _follow(self) -> None:
        span_s, inspection = self._selected_s(), self._page.inspection
        if inspection is None or span_s == self._shown_s:
            return
        self._shown_s = span_s
        if span_s is None:
            self._lane.cancel()
            self._show(inspection.evidence)
            return
        cut_s = max(0, span_s[1] - span_s[0] - LONGEST_MATCHED_S) / 2
        example = replace(inspection.assessed.source, start_s=span_s[0] + cut_s, end_s=span_s[1] - cut_s)
        example, model = example.edited(channel=inspection.row.channel), self._controller.model
        name, model = self._controller.task.name, None if inspection.is_held_out else model
        self._lane.run(lambda progress: api.explain(name, example, model, progress=progress)[1], self._show)

    def _show(self, evidence: Evidence) -> None:
        if inspection := self._page.inspection:
            of_selection = replace(
                inspection,
                evidence=replace(evidence, figures=evidence.figures or inspection.evidence.figures[:1]),
            )
            self._page.measurements.show_figures(of_selection.tables)
            self._page.evidence.show_figures(of_selection.figures_for(None))
