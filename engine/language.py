"""Which language people read, and its catalogue of messages."""

import gettext
import locale
import os
from pathlib import Path

ENGLISH = "en"
NAMES = {ENGLISH: "English", "zh": "简体中文"}  # each in its own language
VARIABLE = "NAVDIAG_LANGUAGE"
_SYSTEM_VARIABLES = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")  # in gettext's order
RESOURCES = Path(__file__).parents[1] / "resources"
# The installers bring this font. Elsewhere it is not there, and the system's fonts serve.
BUNDLED_FONT = RESOURCES / "fonts" / "wqy-microhei.ttc"


def wanted_language() -> str:
    """One of `NAMES`: that of `VARIABLE`, or else the system's."""
    spellings = (*map(os.environ.get, (VARIABLE, *_SYSTEM_VARIABLES)), locale.getlocale()[0])
    wanted = next(filter(None, spellings), ENGLISH).casefold()
    return "zh" if wanted.startswith(("zh", "chinese")) else ENGLISH  # Windows spells it out


def translations_of(language: str) -> gettext.NullTranslations | None:
    """None for English, in which the messages are written."""
    if language == ENGLISH:
        return None
    with (RESOURCES / f"{language}.mo").open("rb") as file:
        return gettext.GNUTranslations(file)
