"""What a model's predictions may never pass."""

from PySide6.QtWidgets import QComboBox, QFormLayout, QWidget

from engine.controllers.forecasts import ForecastController
from engine.messages import Message
from engine.model.interfaces import Regressor
from engine.pipelines.tables.encoder import encoder_of
from navdiag_gui.widgets.basics import chooser, column, label
from navdiag_gui.widgets.dialog import Dialog


class BoundsDialog(Dialog):
    """It has a field for each bound, and a spare one on either side."""

    def __init__(self, parent: QWidget, controller: ForecastController) -> None:
        super().__init__(parent, Message("Bounds"))
        model = controller.model
        assert model
        assert isinstance(model.predictor, Regressor)
        self._controller, form = controller, QFormLayout()
        self.floors: list[QComboBox] = []
        self.ceilings: list[QComboBox] = []
        for boxes, title in ((self.floors, Message("Never below")), (self.ceilings, Message("Never above"))):
            present = [
                bound.at for bound in model.predictor.bounds if bound.is_ceiling == (boxes is self.ceilings)
            ]
            for at in (*present, ""):
                boxes.append(chooser(title, ("", *encoder_of(model).numbers)))
                boxes[-1].setEditable(True)
                boxes[-1].setEditText(at if isinstance(at, str) else f"{at:.15g}")
                form.addRow(str(title), boxes[-1])
        hint = Message(
            "Every prediction of {target} and its interval keep to these. Training finds those that every day kept. "
            "Type a number or choose a column; empty a field to drop its bound.",
            target=model.target,
        )
        self.set_body(column(label(hint, "muted", wrap=True), form))
        self.setMinimumWidth(440)

    def apply(self) -> None:
        at_least, at_most = (
            [box.currentText() for box in boxes if box.currentText().strip()]
            for boxes in (self.floors, self.ceilings)
        )
        self._controller.set_bounds(at_least, at_most)
