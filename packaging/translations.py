"""Brings resources/zh.po up to date with the source, and compiles it. It lists what is still to be translated."""

import io
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

ROOT = Path(__file__).resolve().parents[1]
SOURCE, COMPILED = ROOT / "resources" / "zh.po", ROOT / "resources" / "zh.mo"
KEYWORDS = {"Message": None, "counted": (1, 2), "pgettext": ((1, "c"), 2)}


def updated_catalogue() -> Catalog:
    """Every message of the source, by file, with the translation that it has."""
    with SOURCE.open("rb") as file:
        stored = read_po(file)
    catalogue = Catalog(header_comment=stored.header_comment, fuzzy=False)
    catalogue.mime_headers = stored.mime_headers
    for package in ("engine", "navdiag_gui"):
        for path, _, template, comments, context in extract_from_dir(
            ROOT / package, keywords=KEYWORDS, comment_tags=("Translators:",)
        ):
            earlier = stored.get(template, context)
            text = earlier.string if earlier else None
            location = f"{package}/{Path(path).as_posix()}", None
            catalogue.add(template, text, [location], auto_comments=comments, context=context)
    return catalogue


def untranslated(catalogue: Catalog) -> list[str]:
    return [str(message.id) for message in catalogue if message.id and not all(texts_of(message.string))]


def texts_of(string: str | tuple[str, ...] | list[str] | None) -> list[str]:
    """A message's forms: one, or a singular and a plural."""
    return [string or ""] if string is None or isinstance(string, str) else list(string)


def compiled(catalogue: Catalog) -> bytes:
    image = io.BytesIO()
    write_mo(image, catalogue)
    return image.getvalue()


if __name__ == "__main__":
    latest = updated_catalogue()
    with SOURCE.open("wb") as out:
        write_po(out, latest, width=0, include_lineno=False)
    COMPILED.write_bytes(compiled(latest))
    print("\n".join(untranslated(latest)) or "Every message is translated.")
