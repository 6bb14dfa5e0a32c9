import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from rasa_topid.errors import TopidError
from rasa_topid.open_intents.layout import FILE, TAG_COLUMNS, WORD_CLASSES
from rasa_topid.open_intents.model import OpenIntentModel
from rasa_topid.open_intents.reading import Extractor, Method

FILLER = "The weather was grey all week and the trains ran late. "


@pytest.fixture
def read(encoder):
    return lambda text: OpenIntentModel.shipped().read(encoder.encode(text))


def pairs(intents):
    return [f"{intent.action} > {intent.object}" for intent in intents]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "I would like to reserve a seat and request a special meal on my flight",
            ["reserve > seat", "request > special meal"],
        ),
        ("block my card and order a new one", ["block > card", "order > new one"]),
        ("I need to update my email and my postcode", ["update > email", "update > postcode"]),
        ("Please wash and iron the shirts", ["wash > shirts", "iron > shirts"]),
        ("My laptop is very slow. How can I replace it?", ["replace > laptop"]),
        ("how do i set up a standing order", ["set up > standing order"]),
        ("PLEASE RENEW MY LIBRARY CARD", ["RENEW > LIBRARY CARD"]),
        ("i want to cancle my subscripton", ["cancle > subscripton"]),
        ("Don't close my account, just change the address", ["change > address"]),
        ("Don't cancel my order", []),
        ("I don’t want to upgrade my plan", []),
        ("I restarted the router twice yesterday", []),
        ("what is an IBAN?", []),
        ("thanks, bye", []),
    ],
)
def test_requests_are_named_and_the_rest_is_left(read, text, expected):
    assert pairs(read(text).intents) == expected


@pytest.mark.parametrize("decoder", ["viterbi", "beam", "exact"])
@pytest.mark.parametrize("pairing", ["mlp", "distance"])
def test_every_method_reads_a_plain_double_request(read, decoder, pairing):
    method = Method(decoder=decoder, indicators=True, pairing=pairing)
    assert pairs(read("I want to sell my car and buy a bicycle").extract(method)) == [
        "sell > car",
        "buy > bicycle",
    ]


def test_stage_two_looks_again_only_where_stage_one_is_sure(read):
    [passage] = read("please repair the fence").passages
    scores = passage.scores.copy()
    scores[:, TAG_COLUMNS] = [[9, 0, 0], [2, 0, -9], [9, 0, 0], [2, -9, 0]]
    weights = OpenIntentModel.shipped().weights
    extractor = Extractor(replace(weights, arrays={**weights.arrays, "transitions": np.zeros((3, 3))}))
    for existence, expected in [(0.95, ["repair > fence"]), (0.2, [])]:
        doubted = replace(passage, scores=scores, existence=existence)
        assert pairs(extractor.intents("please repair the fence", doubted, Method())) == expected


def test_stage_one_tells_a_request_from_a_remark(read):
    assert read("please send me a new card").existence > 0.9
    assert read("the new card is blue").existence < 0.1


@pytest.mark.parametrize("before", ["👩‍👩‍👧 ", "Cafe\u0301 “Zoë” here. ", "\ud83d\x00\u200b ", "你好 "])
def test_offsets_count_the_characters_as_sent(read, before):
    text = f"{before}I’d like to order a crème brûlée 🙏"
    [intent] = read(text).intents
    assert text[slice(*intent.action_span)] == "order"
    assert text[slice(*intent.object_span)] == "crème brûlée"
    assert json.loads(json.dumps(intent.to_dict())) == intent.to_dict()


def test_a_span_keeps_an_accent_that_follows_its_last_letter(read):
    assert pairs(read("please update my re\u0301sume\u0301").intents) == ["update > re\u0301sume\u0301"]


@pytest.mark.parametrize("sentences", [0, 14, 15, 16, 21, 31, 59])
def test_a_request_anywhere_in_a_long_text_is_found_once(read, sentences):
    text = FILLER * sentences + "I would like to cancel my season ticket. " + FILLER * (60 - sentences)
    assert pairs(read(text).intents) == ["cancel > season ticket"]


def test_a_long_text_keeps_every_word_once(read):
    text = "unbelievably top-up don't " * 200
    assert [word.text for word in read(text).words] == text.split()


@pytest.mark.parametrize(
    ("text", "classes"),
    [
        ("book a flight", "VERB DET NOUN"),
        ("card not working", "NOUN PART VERB"),
        ("transfer money to my savings account", "VERB NOUN ADP PRON NOUN NOUN"),
        ("I don't see the transfer at 10:30.", "PRON AUX VERB DET NOUN ADP NUM PUNCT"),
        ("my top-up failed", "PRON NOUN VERB"),
    ],
)
def test_commands_and_fragments_get_their_word_classes(read, text, classes):
    assert [word.word_class for word in read(text).words] == classes.split()


def test_attention_goes_to_the_request_rather_than_the_greeting(encoder):
    text = "hello there, I want to rent a canoe"
    drawn = {word.text: share for word, share in OpenIntentModel.shipped().attention(encoder.encode(text))}
    assert max(drawn.values()) == 1
    assert max(drawn["rent"], drawn["canoe"]) > drawn["hello"]


@settings(max_examples=150)
@example("")
@example("x" * 5000)
@example("-'" * 400)
@given(st.lists(st.text(st.characters()) | st.sampled_from(["book a taxi", " and ", "-", "’"])).map("".join))
def test_any_text_gives_spans_that_fit_it(encoder, text):
    reading = OpenIntentModel.shipped().read(encoder.encode(text))
    assert 0 <= reading.existence <= 1
    assert len(reading.attention()) == len(reading.words)
    for word in reading.words:
        assert text[word.start : word.end] == word.text
        assert word.word_class in WORD_CLASSES
    for intent in reading.intents:
        assert (text[slice(*intent.action_span)], text[slice(*intent.object_span)]) == (
            intent.action,
            intent.object,
        )
        assert 0 < intent.confidence <= 1


def test_threads_agree(read):
    texts = [f"send {amount} dollars to my sister and close the account" for amount in range(40)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda text: read(text).intents, texts)) == [
            read(text).intents for text in texts
        ]


def test_a_saved_copy_loads_as_the_same_object(tmp_path):
    OpenIntentModel.shipped().save(tmp_path / "copy")
    assert OpenIntentModel.load(tmp_path / "copy") is OpenIntentModel.shipped()


def test_a_damaged_or_missing_model_is_named(tmp_path):
    OpenIntentModel.shipped().save(tmp_path / "copy")
    (tmp_path / "copy" / FILE).write_bytes((tmp_path / "copy" / FILE).read_bytes()[:100_000])
    with pytest.raises(TopidError, match="damaged"):
        OpenIntentModel.load(tmp_path / "copy")
    shutil.rmtree(tmp_path / "copy")
    with pytest.raises(TopidError, match="holds no open-intent model"):
        OpenIntentModel.load(tmp_path / "copy")
