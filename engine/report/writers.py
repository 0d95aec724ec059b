"""A report as a file. Users' text is escaped on its way into either format."""

import base64
import html
import io
import re
from datetime import datetime
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from engine import __version__
from engine.core.files import replacing
from engine.core.formatting import cell_text
from engine.data.outputs import PDF_CREATOR
from engine.figures.palette import PRINT
from engine.figures.types import Grid
from engine.report import check_destination
from engine.report.content import Report
from engine.report.drawing import SIZE_INCHES, cjk_font, draw

LETTER_EM, NARROWEST = 0.6, 12
_CJK = re.compile("[\u2e80-\ud7ff\uf900-\uffef]+")


def write_report(report: Report, path: Path) -> None:
    check_destination(path)
    writer = _as_pdf if path.suffix.lower() == ".pdf" else _as_html
    content = writer(report, f"NavDiag {__version__}, {datetime.now().astimezone():%Y-%m-%d %H:%M %Z}")
    with replacing(path) as temporary:
        temporary.write_bytes(content)


def _as_html(report: Report, byline: str) -> bytes:
    from jinja2 import Environment

    template = Environment(autoescape=True).from_string(
        (files("resources") / "report.html").read_text("utf-8")
    )
    pictures = [
        None if isinstance(own, Grid) else base64.b64encode(draw(own, report.model)).decode()
        for own in report.figures
    ]
    return template.render(
        report=report, byline=byline, figures=zip(report.figures, pictures, strict=True), text=cell_text
    ).encode()


@cache
def _register_fonts() -> str:
    """Returns the name of the font for Chinese. Without one to embed, the PDF reader supplies its own."""
    from matplotlib import get_data_path
    from reportlab.pdfbase import cidfonts, pdfmetrics, ttfonts

    for name in ("DejaVuSans", "DejaVuSans-Bold"):
        pdfmetrics.registerFont(ttfonts.TTFont(name, Path(get_data_path(), "fonts", "ttf", f"{name}.ttf")))
    font = ttfonts.TTFont("CJK", cjk_font().fname) if cjk_font() else cidfonts.UnicodeCIDFont("STSong-Light")
    pdfmetrics.registerFont(font)
    return font.fontName


def _paragraph(text: str, size: float, *, bold: bool = False, colour: str = PRINT.text, **style: Any) -> Any:
    from reportlab.lib.styles import ParagraphStyle
    from reportlab.platypus import Paragraph

    chinese = _register_fonts()
    markup = _CJK.sub(lambda run: f'<font name="{chinese}">{run[0]}</font>', html.escape(text[:2000]))
    font = "DejaVuSans-Bold" if bold else "DejaVuSans"
    return Paragraph(
        markup,
        ParagraphStyle("", fontName=font, fontSize=size, leading=1.3 * size, textColor=colour, **style),
    )


def _table(grid: Grid, width: float) -> Any:
    from reportlab.platypus import Table

    lines = [grid.columns] * any(grid.columns) + [tuple(map(cell_text, row)) for row in grid.rows]
    wanted = [
        3 + min(70, max(len(line[at]) + len("".join(_CJK.findall(line[at]))) for line in lines))
        for at in range(len(grid.columns))
    ]
    numeric = [any(isinstance(row[at], int | float) for row in grid.rows) for at in range(len(grid.columns))]
    size = 7.5 if sum(wanted) < 115 else 6.3
    cells = [
        [
            _paragraph(text, size, bold=line is grid.columns, alignment=2 * right)
            for text, right in zip(line, numeric, strict=True)
        ]
        for line in lines
    ]
    style = [("LINEBELOW", (0, 0), (-1, -1), 0.3, PRINT.line), ("VALIGN", (0, 0), (-1, -1), "TOP")]
    style += [(f"{side}PADDING", (0, 0), (-1, -1), 2.5) for side in ("LEFT", "RIGHT", "TOP", "BOTTOM")]
    while sum(wanted) * LETTER_EM * size > width and max(wanted) > NARROWEST:  # words wrap, numbers do not
        wanted[wanted.index(max(wanted))] -= 1
    scale = min(width / sum(wanted), 7)
    return Table(
        cells, [scale * own for own in wanted], style=style, repeatRows=int(any(grid.columns)), hAlign="LEFT"
    )


def _as_pdf(report: Report, byline: str) -> bytes:
    from reportlab.lib.pagesizes import A4
    from reportlab.platypus import CondPageBreak, Image, SimpleDocTemplate

    output = io.BytesIO()
    document = SimpleDocTemplate(
        output,
        pagesize=A4,
        leftMargin=48,
        rightMargin=48,
        topMargin=44,
        bottomMargin=52,
        title=report.title,
        author="",
        creator=PDF_CREATOR,
    )
    width = document.width - 12
    story = [
        _paragraph(report.title, 12, bold=True, colour=PRINT.accent, spaceAfter=6),
        _paragraph(report.verdict, 20 if len(report.verdict) < 45 else 14, bold=True, spaceAfter=8),
        *(_paragraph(text, 9.5, spaceAfter=4) for text in report.paragraphs),
    ]
    for figure in report.figures:
        height = width * SIZE_INCHES[1] / SIZE_INCHES[0]
        story += [
            CondPageBreak(90 if isinstance(figure, Grid) else height + 40),
            _paragraph(figure.title, 10, bold=True, spaceBefore=12, spaceAfter=4),
        ]
        if not isinstance(figure, Grid):
            story.append(Image(io.BytesIO(draw(figure, report.model)), width, height))
        elif figure.rows:
            story.append(_table(figure, width))

    def footer(canvas: Any, _: Any) -> None:
        canvas.setFont("DejaVuSans", 7)
        canvas.setFillColor(PRINT.muted)
        canvas.drawString(54, 30, byline.encode("ascii", "ignore").decode())
        canvas.drawRightString(A4[0] - 54, 30, f"Page {document.page}")

    document.build(story, footer, footer)
    return output.getvalue()
