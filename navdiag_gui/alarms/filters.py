"""The controls that narrow the full alarm log."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

from PySide6.QtCore import QDate, Signal
from PySide6.QtWidgets import QDateEdit, QLineEdit, QWidget

from engine.condition.wording import state_text
from engine.messages import Message
from engine.workspace.alarms.logged import STANDING_GROUPS, Standing
from engine.workspace.alarms.search import PRIORITIES, AlarmFilter
from engine.workspace.alarms.wording import STANDING_TITLES
from navdiag_gui.widgets.basics import chooser, holding, label, row

WIDEST_ASSET = 170  # pixels
_STANDINGS: dict[str, Sequence[Standing]] = {
    Message("Any standing"): (),
    Message("Active"): STANDING_GROUPS["active"],
    Message("Unacknowledged"): STANDING_GROUPS["unacknowledged"],
    **{title: (standing,) for standing, title in STANDING_TITLES.items()},
}
_LAST_DAYS = {Message("Last 24 hours"): 1, Message("Last 7 days"): 7, Message("Last 30 days"): 30}
_PERIODS = (Message("Any time"), *_LAST_DAYS, Message("Between dates"))


class AlarmFilters(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.text = QLineEdit(
            placeholderText=str(Message("Find words")), clearButtonEnabled=True, maxLength=200
        )
        self.text.setAccessibleName(self.text.placeholderText())
        self.asset = chooser(Message("Asset"), [Message("Any asset")])
        self.asset.setMaximumWidth(WIDEST_ASSET)
        self.priority = chooser(Message("Priority"), [Message("Any priority"), *map(state_text, PRIORITIES)])
        self.standing = chooser(Message("Standing"), list(_STANDINGS))
        self.period = chooser(Message("Time"), _PERIODS)
        self.first_day, self.last_day = self._day_field(Message("From")), self._day_field(Message("To"))
        self._days = holding(row(self.first_day, label("–"), self.last_day))
        self._days.hide()
        boxes = (self.asset, self.priority, self.standing, self.period)
        self.setLayout(row(self.text, *boxes, self._days, grow=self.text))
        self.text.textChanged.connect(self.changed)
        for box in boxes:
            box.currentIndexChanged.connect(self.changed)
        self.period.currentIndexChanged.connect(lambda: self._days.setVisible(self._is_between_dates))

    @property
    def wanted(self) -> AlarmFilter:
        since, until = self._span()
        priority = self.priority.currentIndex()
        return AlarmFilter(
            asset=self.asset.currentData(),
            priorities=[PRIORITIES[priority - 1]] if priority else (),
            standings=list(_STANDINGS.values())[self.standing.currentIndex()],
            since=since,
            until=until,
            text=self.text.text(),
        )

    def offer_assets(self, names: Sequence[str]) -> None:
        """The log only grows, so none is ever taken away."""
        for name in names:
            if self.asset.findData(name) < 0:
                self.asset.addItem(name, name)

    @property
    def _is_between_dates(self) -> bool:
        return self.period.currentIndex() == len(_PERIODS) - 1

    def _span(self) -> tuple[datetime | None, datetime | None]:
        if self._is_between_dates:
            first, last = sorted([_day_of(self.first_day), _day_of(self.last_day)])
            return datetime.combine(first, time.min), datetime.combine(last, time.max)
        days = _LAST_DAYS.get(_PERIODS[self.period.currentIndex()])
        return datetime.now().astimezone() - timedelta(days=days) if days else None, None

    def _day_field(self, name: str) -> QDateEdit:
        field = QDateEdit(QDate.currentDate())
        field.setCalendarPopup(True)
        field.setDisplayFormat("yyyy-MM-dd")
        field.setDateRange(QDate(2000, 1, 1), QDate(2999, 12, 31))  # Windows has no timestamps far outside
        field.setAccessibleName(str(name))
        field.dateChanged.connect(self.changed)
        return field


def _day_of(field: QDateEdit) -> date:
    day = field.date()
    return date(day.year(), day.month(), day.day())
