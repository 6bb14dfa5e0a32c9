import tracemalloc

import pytest

from rasa_topid.open_intents.bulk import extract_all
from rasa_topid.open_intents.model import OpenIntentModel


@pytest.mark.parametrize("spaces", [3900, 3985, 3990, 4000, 4100, 8000])
def test_a_request_anywhere_in_a_long_text_is_found_once_and_in_its_place(spaces):
    [row] = extract_all(OpenIntentModel.shipped(), [" " * spaces + "I want to book a taxi" + " " * 500])
    [found] = row["intents"]
    assert (found["action"], found["object"]) == ("book", "taxi")
    assert found["action_span"] == [spaces + 10, spaces + 14]


def test_memory_does_not_grow_with_the_length_of_a_line():
    def peak(text):
        tracemalloc.start()
        try:
            list(extract_all(OpenIntentModel.shipped(), [text]))
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak("a, b " * 4000) < 1.5 * peak("a, b " * 1800)
