from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rasa_topid.errors import TopidError
from rasa_topid.wiring.yaml_file import YamlFile


def opened(folder, text):
    (folder / "file.yml").write_bytes(text.encode())
    return YamlFile(folder / "file.yml")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("list:\n- a\n", "list:\n- a\n- new\n"),
        (
            "list:\n    -   a  # why\n\n# next\nx: 1\n",
            "list:\n    -   a  # why\n    -   new\n\n# next\nx: 1\n",
        ),
        ("list:\r\n  - a\r\nx: 1\r\n", "list:\r\n  - a\r\n  - new\r\nx: 1\r\n"),
        ("list:\r- a\r", "list:\r- a\r- new\r"),
        ("\ufefflist:\n- a", "\ufefflist:\n- a\n- new\n"),
        ("list:\n- a: 1\n  # b: 2\n# - c\n", "list:\n- a: 1\n  # b: 2\n- new\n# - c\n"),
        ("list:\n- a:\n  - inner\n", "list:\n- a:\n  - inner\n- new\n"),
        ("list:\n-\n  a: 1\n", "list:\n-\n  a: 1\n- new\n"),
        ("list:\n- &a {b: 1}\n- *a\n", "list:\n- &a {b: 1}\n- *a\n- new\n"),
        ("---\n'list':\n- é😀\n...\n", "---\n'list':\n- é😀\n- new\n...\n"),
        ("  list:\n  - a\n  x: 1\n", "  list:\n  - a\n  - new\n  x: 1\n"),
        ("list: [a, 'b']  # why\n", "list: [a, 'b', new]  # why\n"),
        ("list: [\n  a,  # why\n]\n", "list: [\n  a, new,  # why\n]\n"),
        ('{"list": ["a"]}', '{"list": ["a", new]}'),
        ('{"x": 1}', '{"x": 1, list: [new]}'),
        ("list: []  # none\nx: 1\n", "list:  # none\n  - new\nx: 1\n"),
        ("list: null\n", "list:\n  - new\n"),
        ("list:\n# - old\nx:\n- 1\n", "list:\n- new\n# - old\nx:\n- 1\n"),
        ("list:", "list:\n  - new\n"),
        ("x: ${SECRET}\n", "x: ${SECRET}\n\nlist:\n  - new\n"),
        ("x: |\n  text\n  # text too\n", "x: |\n  text\n  # text too\n\nlist:\n  - new\n"),
        ("w: 1\nx: |\n  no line end", "w: 1\nlist:\n  - new\n\nx: |\n  no line end"),
        ("x: 1\n...\n", "x: 1\n\nlist:\n  - new\n...\n"),
        ("# only a comment", "# only a comment\n\nlist:\n  - new\n"),
        ("", "list:\n  - new\n"),
    ],
)
def test_an_entry_is_added_in_the_files_own_layout(tmp_path, before, after):
    file = opened(tmp_path, before)
    file.insert("list", ["new"])
    assert file.text == after


def test_a_comment_stays_with_the_entry_below_it(tmp_path):
    file = opened(tmp_path, "list:\n- a\n# about b\n- b\n")
    file.insert("list", [{"name": "new", "size": 1}], 1)
    assert file.text == "list:\n- a\n- name: new\n  size: 1\n# about b\n- b\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("list:\n- name: a\n- name: b\n", "list:\n- name: a\n  on: false\n- name: b\n"),
        ("list:\n- on: True  # why\n  name: a\n", "list:\n- on: false  # why\n  name: a\n"),
        ("list:\n- {name: a}\n", "list:\n- {name: a, on: false}\n"),
    ],
)
def test_an_option_is_set_in_place(tmp_path, before, after):
    file = opened(tmp_path, before)
    file.put(["list", 0], "on", False)
    assert file.text == after


def test_an_edit_that_would_change_something_else_is_refused(tmp_path):
    file = opened(tmp_path, "list: &shared [a]\nother: *shared\n")
    with pytest.raises(TopidError, match=r"By hand, add \[new\] to 'list'"):
        file.insert("list", ["new"])
    assert file.data == {"list": ["a"], "other": ["a"]}


LINES = [
    *(
        "list:",
        "list: []",
        "list: [a,",
        "]",
        "list: *a",
        "x:",
        "x: |",
        "x: >+",
        "x: &a",
        "? list",
        "<<: {list: [a]}",
    ),
    *(
        "- a",
        "  - b",
        "-",
        "- k: v",
        "  k: v",
        "- *a",
        "- 'quoted",
        "  end'",
        "# note",
        "  # note",
        "",
        "  ",
        "---",
        "...",
    ),
]


@pytest.mark.filterwarnings("ignore::ruamel.yaml.error.ReusedAnchorWarning")
@settings(max_examples=400)
@given(st.lists(st.sampled_from(LINES), max_size=6), st.sampled_from(["\n", "\r\n"]), st.booleans())
def test_any_file_is_either_edited_rightly_or_refused(tmp_path_factory, lines, newline, at_start):
    with suppress(TopidError):
        file = opened(tmp_path_factory.getbasetemp(), newline.join(lines))
        old, comments = dict(file.data), file.text.count("# note")
        file.insert("list", ["new"], 0 if at_start else None)
        items = old.get("list") or []
        assert file.data == old | {"list": ["new", *items] if at_start else [*items, "new"]}
        assert file.text.count("# note") == comments
