"""Rules of the source that no linter holds: no circles, no names as data, and messages that can be translated."""

import ast
import graphlib
import string
from pathlib import Path

import grimp
import pytest
from babel.messages.extract import extract_from_dir

from engine.tasks.registry import TITLES

ROOT = Path(__file__).parents[1]
PACKAGES = ("engine", "navdiag_gui")
TREES = {
    path.relative_to(ROOT).as_posix(): ast.parse(path.read_text("utf-8"))
    for package in PACKAGES
    for path in (ROOT / package).rglob("*.py")
}
TASK_FILES = ("task", "measurements", "findings", "features", "auto", "paper", "figures", "simulator")
MESSAGE_KEYWORDS = {"Message": (1,), "counted": (1, 2), "pgettext": ((1, "c"), 2)}


def calls(*names):
    """Each call of a function with one of these names, and where it is."""
    for file, tree in TREES.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.Call) and ast.unparse(node.func) in names:
                yield f"{file}:{node.lineno}", node


def templates_of(call):
    return call.args[: 2 if ast.unparse(call.func) == "Message.counted" else 1]


def test_no_files_import_each_other_in_a_circle_even_for_types():
    graph = grimp.build_graph(*PACKAGES, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(TREES)


def test_nothing_is_imported_by_name():
    assert [place for place, _ in calls("import_module", "importlib.import_module", "__import__")] == []


@pytest.mark.parametrize("task", TITLES)
def test_every_task_has_the_same_files(task):
    present = {path.stem for path in (ROOT / "engine" / "tasks" / task).iterdir()}
    assert set(TASK_FILES) - present == set()


def test_no_file_is_longer_than_300_lines():
    assert [file for file, tree in TREES.items() if tree.body and tree.body[-1].end_lineno > 300] == []


def test_every_message_is_a_literal_whose_fields_are_its_values():
    faults = []
    for place, call in calls("Message", "Message.counted"):
        templates = templates_of(call)
        if not all(isinstance(template, ast.Constant) for template in templates):
            faults.append(f"{place} is no literal")
            continue
        fields = {name for each in templates for _, name, _, _ in string.Formatter().parse(each.value)}
        values = {keyword.arg for keyword in call.keywords}
        if None not in values and fields - {None, "count"} != values - {"count"}:
            faults.append(f"{place} has the fields {fields - {None}} and the values {values}")
    assert faults == []


def test_gettext_extracts_every_message():
    extracted = set()
    for package in PACKAGES:
        for _, _, text, *_ in extract_from_dir(ROOT / package, keywords=MESSAGE_KEYWORDS):
            extracted.update([text] if isinstance(text, str) else text)
    written = {each.value for _, call in calls("Message", "Message.counted") for each in templates_of(call)}
    assert len(written) > 500
    assert written - extracted == set()


def test_no_text_is_switched_on_by_multiplying_it():
    def is_prose(node):
        is_text = isinstance(node, ast.Constant) and isinstance(node.value, str) and len(node.value) > 1
        return is_text or isinstance(node, ast.JoinedStr)

    products = [
        f"{file}:{node.lineno}"
        for file, tree in TREES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult) and is_prose(node.left)
    ]
    assert products == []


def test_no_error_is_worded_outside_a_message():
    worded = [
        place
        for place, call in calls("InputError", "ChoiceNeeded", "LoneLabel")
        if isinstance(call.args[0], ast.Constant | ast.JoinedStr | ast.BinOp)
    ]
    assert worded == []
