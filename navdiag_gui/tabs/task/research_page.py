"""Figures of the inside of the model in service."""

from engine.controllers.controller import AnyController
from engine.messages import Message
from navdiag_gui.tabs.task.lazy_page import LazyPage
from navdiag_gui.tabs.task.signals import TaskSignals


class ResearchPage(LazyPage):
    def __init__(self, controller: AnyController, signals: TaskSignals) -> None:
        methods = controller.task.methods
        if len(methods) > 1:  # the paper's comes after the default
            invitation = Message(
                "Train with the paper's method, {method}, to look inside it.", method=methods[1].name
            )
        else:
            invitation = Message("This task has no method that shows its inside.")
        super().__init__(signals, Message("Inside the method"), invitation)
        controller.model_changed.connect(
            lambda model: self.show_later(controller.research().work if model else lambda _: ())
        )
