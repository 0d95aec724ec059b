"""The window's language, and the menu that chooses it."""

import os
from functools import partial

from PySide6.QtCore import QLibraryInfo, QTranslator
from PySide6.QtGui import QActionGroup, QFontDatabase
from PySide6.QtWidgets import QApplication, QMenu, QMessageBox, QWidget

from engine import language
from engine.messages import Message, use_translations
from navdiag_gui import preferences

QT_CATALOGUES = {"zh": "qtbase_zh_CN"}  # for its file dialogs and the menus of its text fields


def adopt_language(application: QApplication) -> None:
    """The environment outranks the menu, which outranks the system. The processes that the window starts follow."""
    if (chosen := preferences.recall("language")) and not os.environ.get(language.VARIABLE):
        os.environ[language.VARIABLE] = chosen
        use_translations(language.translations_of(language.wanted_language()))
    if catalogue := QT_CATALOGUES.get(language.wanted_language()):
        translator = QTranslator(application)
        if translator.load(catalogue, QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)):
            application.installTranslator(translator)
    if language.BUNDLED_FONT.exists():
        QFontDatabase.addApplicationFont(str(language.BUNDLED_FONT))


def add_language_menu(parent: QMenu, window: QWidget) -> None:
    menu, choices = parent.addMenu(str(Message("&Language 语言"))), QActionGroup(window)
    for code, name in language.NAMES.items():
        action = menu.addAction(name, partial(_choose, code, window))
        action.setCheckable(True)
        action.setChecked(code == language.wanted_language())
        choices.addAction(action)


def _choose(code: str, window: QWidget) -> None:
    """The notice is in the chosen language, since the user may not read the present one."""
    preferences.remember("language", code)
    if code != language.wanted_language():
        notice = Message("The language changes when NavDiag is next started.")
        translations = language.translations_of(code)
        text = translations.gettext(notice.template) if translations else notice.template
        QMessageBox(QMessageBox.Icon.Information, "NavDiag", text, parent=window).open()
