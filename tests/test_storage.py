import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rasa_topid import storage
from rasa_topid.errors import TopidError


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("storage") / "part.npz"


@given(st.text(st.characters(exclude_categories=["Cs"])))
def test_any_text_comes_back_as_it_was_saved(file, text):
    storage.save(file, version=1, data={"text": text}, arrays={"row": np.arange(3)})
    data, arrays = storage.load(file, version=1)
    assert data == {"text": text} and arrays["row"].tolist() == [0, 1, 2]


@given(st.integers(0, 400), st.integers(0, 255), st.booleans())
def test_a_damaged_file_is_named_and_never_misread(file, position, byte, is_cut):
    storage.save(file, version=1, data={"a": 1}, arrays={"row": np.arange(3)})
    content = file.read_bytes()
    file.write_bytes(content[:position] + (b"" if is_cut else bytes([byte]) + content[position + 1 :]))
    try:
        data, arrays = storage.load(file, version=1)
    except TopidError as error:
        assert "part.npz is missing or damaged" in str(error)
    else:
        assert data == {"a": 1} and arrays["row"].tolist() == [0, 1, 2]


def test_a_newer_format_asks_for_an_upgrade(file):
    storage.save(file, version=2, data={})
    with pytest.raises(TopidError, match="Upgrade rasa-topid"):
        storage.load(file, version=1)


def test_an_interrupted_write_leaves_the_old_file_and_no_draft(tmp_path):
    (tmp_path / "kept").write_text("old")
    with pytest.raises(KeyboardInterrupt), storage.replacing(tmp_path / "kept") as draft:
        draft.write_text("ne")
        raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("kept", "old")]
