import json
import pickle
from pathlib import Path

import numpy as np
import pytest

from engine import api
from engine.errors import InputError
from engine.messages import Message, as_record, facts, from_record, sentences

NESTED = sentences(
    Message.counted(
        "{count:,} row of {file}.", "{count:,} rows of {file}.", np.int64(1200), file=Path("{a}.csv")
    ),
    "",
    Message("It has: {names}.", names=["<b>", Message("none")]),
)


def test_a_message_is_its_english_text_and_users_text_stays_text():
    assert NESTED == str(NESTED) == "1,200 rows of {a}.csv. It has: <b>, none."
    assert (facts("a", "", "b", "c"), sentences()) == ("a  ·  b  ·  c", "")


def test_it_is_rendered_in_the_language_of_the_moment_when_it_is_shown(marked_language):
    assert str(NESTED) == f"{NESTED}" == "««1,200 rows of {a}.csv.» «It has: <b>, «none».»»"
    assert json.dumps(NESTED) == '"1,200 rows of {a}.csv. It has: <b>, none."'


@pytest.mark.parametrize(
    "copied",
    [
        lambda value: from_record(json.loads(json.dumps(as_record(value)))),
        lambda v: pickle.loads(pickle.dumps(v)),
    ],
)
def test_it_is_stored_as_keys_and_values(copied, marked_language):
    assert str(copied(NESTED)) == str(NESTED)
    assert (
        str(copied("A sentence that an earlier release stored."))
        == "A sentence that an earlier release stored."
    )


def test_a_stored_template_cannot_reach_into_its_values():
    with pytest.raises(KeyError):
        from_record({"message": "{x.__class__}", "values": {"x": 1}})


def test_the_window_gets_no_hint_for_the_command_line():
    error = InputError(Message("The sample rate is missing."), Path("a.mat"), option="--sample-rate HZ")
    assert error.message == "a.mat: The sample rate is missing."
    assert str(pickle.loads(pickle.dumps(error))) == f"{error.message} On the command line: --sample-rate HZ"


def test_a_models_notes_are_rendered_in_the_readers_language(trained, tmp_path, marked_language):
    api.save_model(trained("bearing"), tmp_path / "model.h5")
    assert str(api.load_model(tmp_path / "model.h5").validation.split).startswith("«")
