import pytest
from ruamel.yaml import YAML

from rasa_topid.errors import TopidError
from rasa_topid.intents.examples import Example
from rasa_topid.questions.language import check_language
from rasa_topid.questions.wording import Phrases, Wording
from tests.questions.shop import TEXTS, examples


def read(**values):
    return Wording.read(values, owner="ClarificationPolicy")


@pytest.mark.parametrize(
    ("values", "complaint"),
    [
        ({"phrases": {"exti": "x"}}, "Did you mean 'exit'"),
        ({"phrases": {"too_long": "Under {max}"}}, r"uses \{max\}, but takes \{limit\}"),
        ({"phrases": {"closed": "Closed {"}}, "lone brace"),
        ({"phrases": {"closed": "{0.x}"}}, "takes no fields"),
        ({"phrases": {"ask_action": "Which one?"}}, r"needs \{options\}"),
        ({"phrases": {"exit": "x" * 76}}, "the limit is 75"),
        ({"labels": {"a": " "}}, "the label of 'a' is empty"),
        ({"labels": {"a": "Pay", "b": "pay"}}, "same label"),
        ({"questions": [{"intents": list("abcde"), "text": "?"}]}, "1 to 4 different intents"),
        ({"questions": [{"intents": list(pair), "text": "?"} for pair in ("ab", "ba")]}, "two questions"),
    ],
)
def test_a_slip_in_the_wording_is_named(values, complaint):
    with pytest.raises(TopidError, match=complaint):
        read(**values)


def test_an_unknown_intent_gets_a_suggestion():
    with pytest.raises(TopidError, match="Did you mean 'pay_bill'"):
        read(labels={"pay_bil": "Pay"}).check(["pay_bill", "greet"])


def test_sections_left_empty_and_lone_words_are_read_as_meant():
    wording = read(labels=None, phrases=None, reply_words={"both": "beide", "first": [1, "erste"]})
    assert wording.phrases == Phrases()
    assert (wording.reply_words.both, wording.reply_words.first) == (("beide",), ("1", "erste"))


def test_a_comma_keeps_an_option_with_its_own_or_in_one_piece():
    assert Phrases().one_of(["a lost or stolen card", "a refund"]) == "a lost or stolen card, or a refund"


FOREIGN = [
    "ich möchte ein Konto eröffnen|wie hoch ist mein Kontostand|bitte meine Karte sperren|hallo",
    "quiero abrir una cuenta|cuál es mi saldo|no funciona la tarjeta|necesito hablar con un agente",
    "je veux ouvrir un compte|quel est le solde de mon compte|ma carte ne marche pas",
    "我想开一个账户|我的余额是多少",
]


@pytest.mark.parametrize("texts", FOREIGN)
def test_another_language_needs_its_own_encoder_and_phrases(texts):
    foreign = examples({"a": texts})
    translated = read(phrases={name: f"·{phrase}" for name, phrase in Phrases()})
    with pytest.raises(TopidError, match=r"(?s)not in English.*\n  encoder: .*multilingual"):
        check_language(foreign, custom_encoder=False, wording=translated)
    with pytest.raises(TopidError, match="translate these phrases") as refusal:
        check_language(foreign, custom_encoder=True, wording=Wording())
    pasted = YAML(typ="safe").load(str(refusal.value).partition("Under ClarificationPolicy:")[2])
    check_language(foreign, custom_encoder=True, wording=read(**pasted))
    check_language(foreign, custom_encoder=True, wording=translated)


@pytest.mark.parametrize(
    "texts",
    [
        "|".join(TEXTS.values()).split("|"),
        ["hi", "yo", "thx", "bye"],
        ["restart the nginx pod", "kubectl rollout for api", "my vpn wont connect", "reset okta mfa pls"],
    ],
)
def test_english_passes_even_when_brief_or_full_of_jargon(texts):
    check_language([Example(text, "a") for text in texts], custom_encoder=False, wording=Wording())


def test_the_few_intents_in_another_language_are_named(caplog):
    mixed = examples({**TEXTS, "pay_gu": "મારે ભાડું ભરવું છે|બિલ ચૂકવો"})
    check_language(mixed, custom_encoder=False, wording=Wording())
    assert "cannot read them: pay_gu." in caplog.text


def test_a_translated_bot_stays_in_its_language_or_is_told_where_it_does_not(caplog):
    wording = read(phrases={name: f"·{getattr(Phrases(), name)}" for name in Phrases().untranslated()})
    assert all(
        getattr(wording.phrases, name)[0] == "·" for name in ("ruled_out", "no_request", "crime", "can_do")
    )
    check_language(examples({"a": FOREIGN[0]}), custom_encoder=True, wording=wording)
    assert "'crisis' is in English" in caplog.text
