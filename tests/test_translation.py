"""Every message has its Chinese, and the product speaks it when asked."""

import gettext
import os
import re
import runpy
import string
import subprocess
import sys
from pathlib import Path

import pytest

from engine import language

TOOL = runpy.run_path(str(Path(__file__).parents[1] / "packaging" / "translations.py"))
CHINESE = re.compile(r"[一-鿿]")


@pytest.fixture(scope="module")
def catalogue():
    return TOOL["updated_catalogue"]()


def fields_of(template):
    return {(name, spec) for _, name, spec, _ in string.Formatter().parse(template) if name is not None}


def test_every_message_is_translated_with_its_own_fields_and_compiled(catalogue):
    assert TOOL["untranslated"](catalogue) == [], "run packaging/translations.py, and fill in resources/zh.po"
    shipped = language.translations_of("zh")
    for message in filter(lambda message: message.id, catalogue):
        templates, (text,) = TOOL["texts_of"](message.id), TOOL["texts_of"](message.string)
        assert fields_of(text) == fields_of(templates[-1]), message.id
        if message.context:
            assert shipped.pgettext(message.context, message.id) == text
        else:
            assert (
                shipped.ngettext(*templates, 1) if message.pluralizable else shipped.gettext(message.id)
            ) == text


@pytest.mark.parametrize(
    ("environment", "wanted"),
    [
        ({"LANG": "zh_CN.UTF-8"}, "zh"),
        ({"LANG": "zh_CN.UTF-8", "NAVDIAG_LANGUAGE": "en"}, "en"),
        ({"LANG": "en_GB.UTF-8", "NAVDIAG_LANGUAGE": "ZH"}, "zh"),
        ({"LANG": "zh_CN.UTF-8", "LC_ALL": "de_DE"}, "en"),
    ],
)
def test_the_language_is_the_systems_unless_it_is_named(monkeypatch, environment, wanted):
    for name in ("NAVDIAG_LANGUAGE", "LANGUAGE", "LC_ALL", "LC_MESSAGES"):
        monkeypatch.delenv(name, raising=False)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    assert language.wanted_language() == wanted
    assert isinstance(language.translations_of(wanted), gettext.GNUTranslations) == (wanted == "zh")


def test_the_command_line_and_its_report_are_in_chinese_and_the_exports_keys_are_not(
    simulated, tmp_path, read_rows
):
    recording = next(simulated("bearing").rglob("test-outer*"))
    arguments = [
        "assess",
        "bearing",
        recording,
        "--out",
        tmp_path / "out.csv",
        "--report",
        tmp_path / "out.html",
    ]
    ran = subprocess.run(
        [sys.executable, "-m", "engine.cli", *arguments],
        env=os.environ | {"NAVDIAG_LANGUAGE": "zh", "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    assert "轴承" in ran.stdout
    assert '<html lang="zh"' in (tmp_path / "out.html").read_text("utf-8")
    (row,) = read_rows(tmp_path / "out.csv")
    assert not CHINESE.search("".join([*row, row["state"], row["findings"]]))
