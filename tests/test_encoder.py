import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rasa_topid import encoder as encoding
from rasa_topid.encoder import MAX_CHARACTERS, WIDTH, Encoder
from rasa_topid.errors import TopidError


def test_similar_requests_are_closer_than_unrelated_ones(encoder):
    lost, stolen, weather = encoder.sentences(["I lost my card", "my card was stolen", "will it rain"])
    assert lost @ stolen > lost @ weather + 0.3


def test_a_text_does_not_depend_on_its_neighbours(encoder):
    alone = encoder.sentences(["block my card"])[0]
    among = encoder.sentences(["a much longer text " * 20, "block my card", "?"])[1]
    assert np.array_equal(alone, among)


def test_a_copy_of_the_files_gives_the_encoder_already_loaded(encoder, tmp_path):
    encoder.save(tmp_path)
    assert Encoder.load(tmp_path) is encoder


def test_damaged_files_are_named(tmp_path):
    (tmp_path / encoding.FILE).write_text("{")
    with pytest.raises(TopidError, match="damaged"):
        Encoder.load(tmp_path)


def test_a_long_text_is_read_to_its_end(encoder):
    result = encoder.encode("nothing much happened today. " * 200 + "Goodbye")
    assert len(result.windows) > 1
    assert result.token_states(2).shape == (len(result.token_ids), WIDTH)
    assert result.text[slice(*result.word_spans[-1])] == "Goodbye"


def test_a_text_past_the_limit_is_refused(encoder):
    with pytest.raises(TopidError, match="limit"):
        encoder.encode("a" * (MAX_CHARACTERS + 1))


@given(st.text(st.characters(exclude_categories=()), max_size=60))
def test_words_keep_their_offsets_after_any_text(encoder, prefix):
    result = encoder.encode(f"{prefix} café")
    assert result.text[slice(*result.word_spans[-1])] == "café"
    assert len(result.word_states()) == len(result.word_spans)
    assert np.linalg.norm(result.sentence) == pytest.approx(1, abs=1e-4)


def test_nothing_is_downloaded(tmp_path):
    hub = {"HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    command = [sys.executable, "-m", "rasa_topid.cli", "extract"]
    done = subprocess.run(command, input="pay my bill", env=os.environ | hub, capture_output=True, text=True)
    assert (done.stdout, list(tmp_path.iterdir())) == ("pay > bill\n", [])


def test_another_encoder_without_the_extra_names_the_install_command(encoder, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(TopidError, match=r"pip install '.\[encoders\]'"):
        encoding.CustomEncoder(encoder, "intfloat/e5-small-v2")


def test_the_lower_layers_alone_give_the_same_states(encoder):
    whole, lower = encoder.encode("block my card"), Encoder.lower(2).encode("block my card")
    assert np.array_equal(lower.token_states(2), whole.token_states(2))


def test_an_emoji_does_not_swallow_the_word_that_it_touches(encoder):
    assert encoder.encode("cancel my order🙏🏽❤️").token_ids == encoder.encode("cancel my order").token_ids
