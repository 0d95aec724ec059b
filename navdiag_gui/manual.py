"""The manual, in a window of its own, so that it needs neither a network nor a browser."""

import re
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QTextDocument
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

from engine.language import wanted_language
from engine.messages import Message
from navdiag_gui.widgets.basics import row

ROOT = Path(__file__).parents[1]  # of a checkout and of an installation alike
IS_PRESENT = (ROOT / "docs" / "window.md").exists()
GENERAL_PAGE = "window"  # opened for a topic that has no page of its own
GUIDES = {"zh": "guide-zh"}  # the one page that there is in another language
PICTURE_WIDTH = 640
WIDEST = 1100  # pixels; longer lines are hard to read
# "| [title](docs/name.md)" in the README's table.
_PAGE_LINK = re.compile(r"\| \[([^]]+)\]\(docs/([\w-]+)\.md\)")


class _Pages(QTextBrowser):
    """Takes its pages from docs/, and its pictures from docs/images/."""

    def loadResource(self, kind: int, name: QUrl | str) -> str | QImage:
        if kind == QTextDocument.ResourceType.MarkdownResource.value:
            text = (ROOT / "docs" / QUrl(name).fileName()).read_text("utf-8")
            return text.replace("```\n\n|", "```\n\n&nbsp;\n\n|")  # Qt garbles a table that follows code
        picture = QImage(ROOT / "docs" / "images" / QUrl(name).fileName())
        ratio = self.devicePixelRatioF()
        picture = picture.scaledToWidth(
            round(PICTURE_WIDTH * ratio), Qt.TransformationMode.SmoothTransformation
        )
        picture.setDevicePixelRatio(ratio)
        return picture


class Manual(QDialog):
    """Its contents are the pages that the README links to."""

    def __init__(self, parent: QWidget, topic: str) -> None:
        """`topic` names the page to open, such as "bearing" for docs/bearing.md."""
        super().__init__(parent)
        self.setWindowTitle(str(Message("NavDiag manual")))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        links = _PAGE_LINK.findall((ROOT / "README.md").read_text("utf-8"))
        self._names = [name for _, name in links]
        self.contents, self.pages = QListWidget(), _Pages()
        self.contents.addItems([title for title, _ in links])
        self.contents.setSpacing(3)
        self.contents.setFixedWidth(self.contents.sizeHintForColumn(0) + 30)
        self.pages.document().setDocumentMargin(20)
        self.contents.currentRowChanged.connect(self._open)
        self.pages.sourceChanged.connect(lambda url: self._select_in_contents(Path(url.fileName()).stem))
        topic = GUIDES.get(wanted_language(), topic)
        self.contents.setCurrentRow(self._names.index(topic if topic in self._names else GENERAL_PAGE))
        self.setLayout(row(self.contents, self.pages, margin=8))
        self.resize(min(WIDEST, parent.width()), parent.height() - 60)

    def _open(self, line: int) -> None:
        self.pages.setSource(QUrl.fromLocalFile(ROOT / "docs" / f"{self._names[line]}.md"))

    def _select_in_contents(self, name: str) -> None:
        """After a link was followed. The page is not opened again, which would lose the link's place in it."""
        self.contents.blockSignals(True)
        self.contents.setCurrentRow(self._names.index(name))
        self.contents.blockSignals(False)
