"""The buttons of a task's tab: their words, their keys, and when each can be pressed."""

from collections.abc import Callable

from PySide6.QtWidgets import QPushButton, QWidget

from engine.messages import Message
from engine.model.task import TaskKind
from navdiag_gui import keys
from navdiag_gui.tabs.task.commands import TaskCommands
from navdiag_gui.tabs.task.layout import Layout
from navdiag_gui.tabs.task.wording import wording_for
from navdiag_gui.widgets.basics import button, tooltip

KEYS = {
    "save": keys.SAVE,
    "train": keys.TRAIN,
    "diagnose": keys.DIAGNOSE,
    "export": keys.EXPORT,
    "report": keys.REPORT,
}


class TaskButtons:
    """They are looked up by key. Those of the Model page are placed here, and the tab places the others."""

    def __init__(
        self, layout: Layout, commands: TaskCommands, report: Callable[[], None], go_live: Callable[[], None]
    ) -> None:
        self._controller, self._more = layout.controller, layout.more_commands
        self._buttons = {"export": layout.export_button}
        task, add = layout.controller.task, self._add
        self._explain("export", Message("Save the verdicts"))
        add(
            "models",
            Message("All…"),
            commands.show_models,
            Message("Every model of this task: choose, compare or export one"),
        )
        add("open", Message("Open…"), commands.ask_model, Message("Open a model file"))
        add("save", Message("Save…"), commands.save_model, Message("Save the model as a file"))
        add("unload", Message("Unload"), commands.unload_model, Message("Go on with no model"))
        add("train", Message("Train"), commands.train, Message("Validate this method, then train a model"))
        add("diagnose", wording_for(task).run, commands.diagnose, wording_for(task).run_tip)
        add("live", Message("Go live"), go_live, Message("Watch a live source"))
        add(
            "compare",
            Message("Compare methods"),
            commands.compare,
            Message("Validate every method on the same folds"),
        )
        learn_normal = Message("Learn this as {healthy}", healthy=task.healthy_label)
        add("baseline", learn_normal, commands.learn_normal, layout.learn_normal_tip)
        add(
            "report",
            Message("Report…"),
            report,
            Message("Write a PDF or HTML report on the page that is showing"),
        )
        for key, command in self._more.items():
            add(key, command.text, command.action, command.tip)
        for key in ("report", "live"):  # they stand beside the pages' tabs
            self[key].setStyleSheet("padding: 3px 11px")

        layout.model_panel.add_heading_buttons(self["models"], self["open"], self["save"])
        on_selection = [key for key, command in self._more.items() if command.takes_selection]
        on_model = [key for key in self._more if key not in on_selection]
        layout.model_panel.add_buttons(*(self[key] for key in ("compare", *on_model)))
        if task.kind is TaskKind.RECORDINGS:  # these can be judged with no model
            layout.model_panel.add_state_button(self["unload"])
        self.on_selection = [self[key] for key in ("baseline", *on_selection)]
        if layout.normal_sources is None:
            self["baseline"].hide()

    def __getitem__(self, key: str) -> QPushButton:
        return self._buttons[key]

    def bind_keys(self, owner: QWidget) -> None:
        """The keys work whenever `owner` is showing, whichever page the button is on."""
        for name, key in KEYS.items():
            key.bind(owner, self[name].click)

    def refresh(self, *, is_idle: bool) -> None:
        controller = self._controller
        has_model = controller.model is not None
        possible = {
            "models": is_idle,
            "unload": is_idle and has_model,
            "open": is_idle,
            "save": has_model,
            "train": is_idle and controller.can_train,
            "diagnose": is_idle,
            "live": controller.can_go_live,
            "compare": is_idle and controller.has("train"),
            "baseline": is_idle and controller.has_data,
            "export": controller.has_results,
            "report": controller.can_report,
        } | {key: is_idle and command.is_possible() for key, command in self._more.items()}
        for key, is_possible in possible.items():
            self[key].setEnabled(is_possible)

    def _add(self, key: str, text: str, action: Callable[[], object], tip: str) -> None:
        self._buttons[key] = button(text, action, primary=key in ("train", "diagnose"))
        self._explain(key, tip)

    def _explain(self, key: str, tip: str) -> None:
        if key in KEYS:
            tip = Message("{tip} ({keys})", tip=tip, keys=KEYS[key].name)
        self[key].setToolTip(tooltip(str(tip)))
