"""What a task's tab is composed of, and the parts that every task has."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from PySide6.QtWidgets import QPushButton, QWidget

from engine.controllers.controller import AnyController
from engine.controllers.requests import ReportSubject, Results
from engine.messages import Message
from engine.model.interfaces import HEALTHY
from engine.model.roles import suggest_role
from engine.pipelines.pipeline import Source
from engine.workspace.assets.views import Reading
from navdiag_gui.tabs.task.model_page import ModelPage
from navdiag_gui.tabs.task.model_panel import ModelPanel
from navdiag_gui.tabs.task.research_page import ResearchPage
from navdiag_gui.tabs.task.role_questions import RoleQuestions
from navdiag_gui.tabs.task.signals import TaskSignals
from navdiag_gui.tabs.task.training_page import TrainingPage
from navdiag_gui.theme import THEME


@dataclass(frozen=True)
class Page:
    key: str
    title: str
    widget: QWidget
    report_subject: Callable[[], ReportSubject] = Results  # what Report writes about while this page shows
    write_report: Callable[[], None] | None = None  # for a page that has a report of its own
    starter: str = ""  # for a page that needs no data: the button that leads to it from an empty tab


@dataclass(frozen=True)
class Command:
    """A button that only some tasks have."""

    text: str
    action: Callable[[], object]
    tip: str
    is_possible: Callable[[], bool]  # apart from a running job, which disables it too
    takes_selection: bool = False  # then it is under the data, and else on the Model page


@dataclass(frozen=True)
class Layout:
    controller: AnyController
    data_panel: QWidget
    model_panel: ModelPanel
    pages: Sequence[Page]
    export_button: QPushButton  # on one of the pages
    # Gives the selection to learn as normal. None for a forecast.
    normal_sources: Callable[[], Sequence[Source]] | None
    show_reading: Callable[[Reading], None] | None = None  # of an asset's history. None for a task on tables.
    learn_normal_tip: str = Message("Train on the selection: anything unlike it is then unknown")
    more_commands: Mapping[str, Command] = field(default_factory=dict)  # by key


class CommonParts:
    """Make these before the other parts, which draw with the colours that are assigned here."""

    def __init__(self, controller: AnyController, signals: TaskSignals) -> None:
        self._controller = controller
        controller.changed.connect(self._assign_colours)
        self.roles = RoleQuestions(controller, signals)
        self.model_panel = ModelPanel(controller)
        self.model_panel.roles_wanted.connect(lambda: self.roles.edit(self.model_panel))
        self.research = ResearchPage(controller, signals)
        training = TrainingPage(controller, signals)
        self.model_page = Page("model", Message("Model"), ModelPage(self.model_panel, training))
        self.research_page = Page("research", Message("Research"), self.research)

    def _assign_colours(self) -> None:
        task, model = self._controller.task, self._controller.model
        labels = [*self._controller.labels, *(model.classes if model else ())]
        if model:
            THEME.assign(labels, model.healthy_classes)
        else:
            THEME.assign(labels, [label for label in labels if suggest_role(task, label) == HEALTHY])
