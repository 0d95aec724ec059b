import polars as pl
import pytest

from engine.data.outputs import OutputKind, check_output
from engine.data.writing import write_table
from engine.errors import InputError

VERDICTS = {"prediction": "normal", "best_match": "normal", "confidence": 0.9, "novelty": 0.1}
PREDICTIONS = {
    "log": pl.DataFrame({"row": [1], **VERDICTS}),
    "forecast": pl.DataFrame({"row": [1], "prediction": 80.0, "lower": 70.0, "upper": 90.0}),
    "recording": pl.DataFrame({"file": ["a.wav"], **VERDICTS}),
}


@pytest.mark.parametrize("source", PREDICTIONS)
@pytest.mark.parametrize(("name", "heading"), [("p.csv", "label"), ("p.csv", " Label"), ("p.xlsx", "label")])
def test_no_output_replaces_predictions_that_have_a_label_column(tmp_path, source, name, heading):
    predictions, path = PREDICTIONS[source], tmp_path / name
    labelled = predictions.with_columns(pl.lit("checked").alias(heading))
    write_table(predictions, path)
    write_table(predictions, path)  # as they were written, they may be replaced
    labelled.write_csv(path) if path.suffix == ".csv" else labelled.write_excel(path)
    before = path.read_bytes()

    for table in (predictions, labelled):
        with pytest.raises(InputError, match="labels were added"):
            write_table(table, path)
    for kind in (OutputKind.PREDICTIONS, OutputKind.MANIFEST):
        with pytest.raises(InputError, match="labels were added"):
            check_output(path, kind)
    assert path.read_bytes() == before
