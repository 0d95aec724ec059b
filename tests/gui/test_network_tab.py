from PySide6.QtCore import Qt


def test_from_choosing_columns_to_the_reason_for_an_incident(
    user, simulated, read_rows, navdiag, qtbot, tmp_path
):
    folder = simulated("network")
    tab = user.drop("network", folder / "train.csv")
    assert [box.currentText() for box in tab.data.choices.values()] == ["fault", "(none)", "time", "device"]
    tab.data.columns.setCurrentRow(1)
    qtbot.keyClick(tab.data.columns, Qt.Key.Key_Space)
    user.wait()
    for name, value in (("trees", "20"), ("steps", "80")):
        tab.model_panel.forms["auto"].fields[name].setText(value)
    user.press("Train")
    assert "memory_percent" not in tab.controller.model.preprocessing.numbers
    assert tab.page("evaluation").headline.text().startswith("Macro-F1")
    tab.page("evaluation").curve.setCurrentIndex(1)
    user.wait()
    assert tab.page("evaluation").precision.figure().x.name == "Confidence"

    user.press("Diagnose", folder / "test.csv")
    names = user.column(tab.page("timeline").incidents, "Name")
    for fault in ("router", "line"):
        user.click_cell(tab.page("timeline").incidents.table, names.index(fault))
        assert fault.upper() in tab.banner.verdict.text().upper()
    assert tab.page("timeline").drivers.figure().rows
    tab.show_page(tab.page("insight"))
    user.wait()
    user.click_cell(tab.page("insight").board.views[1].table, 0, double=True)
    assert tab.page("rows").table.cells.cell(tab.page("rows").table.currentIndex().row(), 0) is None

    user.press("Export results…", tmp_path / "window.csv")
    navdiag(
        "train",
        "network",
        folder / "train.csv",
        "--ignore",
        "memory_percent",
        "--set",
        "trees=20",
        "--set",
        "steps=80",
        "--out",
        tmp_path / "m.h5",
    )
    navdiag("predict", tmp_path / "m.h5", folder / "test.csv", "--out", tmp_path / "cli.csv")
    assert read_rows(tmp_path / "window.csv") == read_rows(tmp_path / "cli.csv")


def test_the_papers_features_stand_beside_the_baselines(user, simulated):
    tab = user.drop("network", simulated("network") / "train.csv")
    tab.model_panel.methods.setCurrentText("ssrae")
    for name in ("steps", "pretraining_steps"):
        tab.model_panel.forms["ssrae"].fields[name].setText("10")
    user.press("Train")
    tab.show_page(tab.page("research"))
    user.wait()
    assert [view.title.text() for view in tab.page("research").board.views[:2]] == [
        "ssrae features",
        "stacked-ae features",
    ]
