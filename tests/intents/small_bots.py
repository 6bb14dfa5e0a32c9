"""Bots of the size that most builders start with. The shared scorer has seen none of them."""

from functools import cache

import pytest

from rasa_topid.intents.examples import Example
from rasa_topid.intents.model import IntentModel
from rasa_topid.judge import Context, Judge, JudgeOptions
from rasa_topid.message import Analyser

BOTS = {
    "tickets": {
        "train_ticket": "I want to book a train ticket|one rail ticket to York|get me on the 9:15 train"
        "|buy a train ticket|when is the next train I can book?",
        "cinema_ticket": "I want to book a cinema ticket|two seats for tonight's film|buy movie tickets"
        "|reserve a seat at the cinema|I'd like to see the new Bond movie",
        "greet": "hi|hello|good morning|hey there",
    },
    "gym": {
        "cancel_class": "cancel my yoga class|I can't make tonight's class|take me off the spin class"
        "|I want to cancel a class|drop my pilates booking",
        "cancel_membership": "cancel my membership|I want to quit the gym|end my contract"
        "|how do I cancel my gym membership?|stop my monthly membership",
        "book_class": "book a yoga class|sign me up for spin|I want to book a class|any room in pilates?",
        "book_trainer": "book a personal trainer|I want a session with a coach|can I book a trainer?",
        "opening_hours": "when are you open?|what time do you close?|opening hours|are you open on Sunday?",
        "affirm": "yes|yeah|sure|ok",
        "deny": "no|nope|no thanks",
    },
    "home": {
        "lights_on": "turn on the lights|lights on|switch the lamp on|it's too dark in here",
        "lights_off": "turn off the lights|lights off|switch the lamp off|kill the lights",
        "heating_on": "turn on the heating|heating on|I'm cold|start the boiler",
        "heating_off": "turn off the heating|heating off|it's too hot in here|stop the boiler",
        "lock_door": "lock the front door",
    },
    "library": {
        "renew_book": "renew my book|I want to renew a book|can I keep it longer?|extend my book loan",
        "renew_card": "renew my library card|my card has expired|I need to renew my card|extend membership",
        "faq/late_fees": "what are the late fees?|how much is the fine for an overdue book?"
        "|is there a fee for late returns?",
        "faq/printing_fees": "what are the printing fees?|how much is it to print a page?"
        "|is there a fee for printing?",
        "out_of_scope": "order me a pizza|what's the weather like?|who won the match?|call me a taxi",
        "nlu_fallback": "can I bring my dog?|do you sell coffee?",
    },
}


def misread(*values):
    """A case that the shipped weights get wrong. It stays, to be taught."""
    return pytest.param(*values, marks=pytest.mark.xfail(reason="The model misreads it."))


def examples_of(bot: str) -> list[Example]:
    return [Example(text, intent) for intent, texts in BOTS[bot].items() for text in texts.split("|")]


@cache
def model_of(bot: str) -> IntentModel:
    return IntentModel.fit(examples_of(bot), Analyser.default())


def judge_of(bot: str, **options) -> Judge:
    return Judge.fit(model_of(bot), JudgeOptions(**options))


def fit(examples, *values, **options) -> Judge:
    return Judge.fit(IntentModel.fit(examples, Analyser.default(), *values), JudgeOptions(**options))


def decide(judge, text, **context):
    return judge.decide(judge.model.analyser.analyse(text), Context(**context))


def verdict(judge, text, **context):
    found = decide(judge, text, **context)
    return found.kind, {candidate.intent for candidate in found.candidates}
