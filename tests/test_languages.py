import json

import pytest

from rasa_topid.languages import Languages
from tests.questions.shop import examples

TEXTS = {
    "bill": "show my bill|how much do I owe|send me my invoice",
    "jargon": "restart the nginx pod|kubectl rollout|okta mfa|my vpn wont connect",
    "gujarati": "મારે ભાડું ભરવું છે|બિલ ચૂકવો",
    "japanese": "請求書を見せて|カードをなくしました",
    "spanish": "quiero pagar mi factura|necesito pagar el recibo|pagar la cuenta ahora",
    "both": "book an engineer|I need a technician|इंजीनियर भेजो",
    "digits": "42",
}


@pytest.mark.parametrize(
    ("message", "offered"),
    [
        ("something about my bill", "bill jargon both digits"),
        ("helo wat abot teh bil", "bill jargon both digits"),
        ("મારું bill ભરવું છે", "gujarati digits"),
        ("請求", "japanese digits"),
        ("quiero pagar", "spanish digits"),
        ("इंजीनियर चाहिए", "both digits"),
        ("привет", "digits"),
        ("12 👍", " ".join(TEXTS)),
    ],
)
def test_an_intent_is_offered_only_in_a_language_of_its_examples(message, offered):
    fitted = Languages.fit(examples(TEXTS))
    languages = Languages.from_dict(json.loads(json.dumps(fitted.to_dict())))
    assert [intent for intent in TEXTS if languages.speaks(intent, languages.of(message))] == offered.split()


def test_a_bot_with_no_english_takes_unseen_latin_words_for_its_own_language():
    languages = Languages.fit(examples({"spanish": TEXTS["spanish"]}))
    assert languages.speaks("spanish", languages.of("deseo abonar"))
