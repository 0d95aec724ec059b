import numpy as np
import soundfile

from engine import api


def test_the_example_is_measured_named_and_compared_over_seeds(user):
    tab = user.window.show_tab("transmitter")
    user.press("Load example")
    assert "50 of 50 recordings" in tab.page("evaluation").headline.text()
    assert tab.banner.reason.text().startswith("THD is")
    assert [figure.title for figure in tab.page("signal").evidence.figures] == [
        "Spectrum",
        "Averaged cycle",
    ]
    tab.page("signal").evidence.choice.setCurrentIndex(1)
    for form in tab.model_panel.forms.values():
        for name in {"steps", "pretraining_steps", "trees"} & set(form.fields):
            form.fields[name].setText("3")
    tab.model_panel.runs.setValue(2)
    user.turn_to("Model")
    user.press("Compare methods")
    table, curves = (view.figure() for view in tab.page("model").training.board.views)
    assert (len(table.rows), len(curves.series)) == (6, 6)


def test_real_oscilloscope_exports_are_measured_without_a_model(user, shared):
    for name, words in (
        ("siglent-SDS1202X-E.csv", "1010.99 Hz"),
        ("rigol-DS1052E.csv", "Pulses that repeat at 2.000"),
    ):
        assert words in user.drop("transmitter", shared / "formats/scope" / name).banner.reason.text()


def test_a_model_that_does_not_suit_blanks_nothing_and_can_be_unloaded(user, trained, tmp_path):
    api.save_model(trained("transmitter"), tmp_path / "model.h5")
    soundfile.write(tmp_path / "slow.wav", np.sin(0.3 * np.arange(4000)), 8000, "FLOAT")
    user.drop("transmitter", tmp_path / "model.h5")
    tab = user.drop("transmitter", tmp_path / "slow.wav")
    page = tab.page("signal")
    assert (page.evidence.figures[0].title, "thd_db" in page.inspection.row.values) == ("Spectrum", True)
    user.turn_to("Model")
    user.press("Unload")
    assert (tab.controller.model, page.inspection.row.condition.unchecked) == (None, ())
