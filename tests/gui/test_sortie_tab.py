from PySide6.QtCore import QPointF, Qt


def test_from_training_to_what_if_and_the_indicators(user, simulated, qtbot):
    tab = user.drop("sortie", simulated("sortie") / "train.csv")
    for name, value in (("trees", "8"), ("steps", "30"), ("tuning_steps", "5")):
        tab.model_panel.forms["auto"].fields[name].setText(value)
    user.press("Train")
    assert tab.page("evaluation").headline.text().startswith("RMSE")
    user.press("Predict", simulated("sortie") / "test.csv")
    predicted = tab.banner.verdict.text()
    assert [view.title.text() for view in tab.page("predictions").board.views] == [
        "Over time",
        "Column importance",
        "Day by day",
    ]

    tab.show_page(tab.page("what_if"))
    user.wait()
    assert tab.banner.verdict.text() == predicted
    rates = []
    for key in (Qt.Key.Key_Home, Qt.Key.Key_End):
        qtbot.keyClick(tab.page("what_if").fields.numbers["deck_crews"].slider, key)
        rates.append(float(tab.banner.verdict.text().split()[0]))
    assert rates[0] < rates[1]

    tab.show_page(tab.page("indicators"))
    user.wait()
    matrix, _, pair = tab.page("indicators").board.views
    place = matrix.canvas.mapFromScene(matrix.canvas.view.mapViewToScene(QPointF(20, 3)))
    qtbot.mouseClick(matrix.canvas.viewport(), Qt.MouseButton.LeftButton, pos=place)
    assert pair.figure().y.name == matrix.figure().y.ticks[3]
    matrix.setFocus()
    qtbot.keyClick(matrix, Qt.Key.Key_Up)
    assert pair.figure().y.name == matrix.figure().y.ticks[4]


def test_the_tab_key_follows_the_model_panel_from_its_top(user, qtbot, simulated):
    tab = user.drop("sortie", simulated("sortie") / "train.csv")
    panel, reached = tab.model_panel, []
    user.turn_to("Model")
    tab.buttons["open"].setFocus()
    for _ in range(2):
        qtbot.keyClick(user.window.focusWidget(), Qt.Key.Key_Tab)
        reached.append(user.window.focusWidget())
    assert reached == [panel.methods, next(iter(panel.forms["auto"].fields.values()))]
