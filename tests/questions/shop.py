"""A small shop-and-bank bot, with examples in every shape that labels are made from."""

import re
from functools import cache

from rasa_topid.intents.examples import Entity, Example
from rasa_topid.message import Analyser
from rasa_topid.questions.wording import Wording
from rasa_topid.questions.writer import QuestionWriter

_MARK = re.compile(r"\[([^\]]+)\]\((\w+)\)")


def _account(kind):
    return (
        f"I want to open a {kind} account|can I open a {kind} account online?|open a {kind} account for Priya"
        f"|I'd like a new {kind} account|help me start a {kind} account with 900 dollars"
    )


def _shirt(color):
    return f"order a {color} shirt|I want to order a {color} shirt|can I buy a {color} shirt?"


def _paying(way):
    return f"I want to pay by {way}|can I pay by {way}?|how do I pay by {way}|let me pay by {way} today"


TEXTS = {
    "open_savings_account": _account("savings") + "|an account that earns interest on what I put aside",
    "open_checking_account": _account("checking") + "|an account for everyday spending",
    "open_business_account": _account("business"),
    "close_account": "close my account|I want to close my account|shut my account|close my savings account",
    "freeze_account": "freeze my account|freeze my account now|can you freeze my account?|lock my account",
    "order_red_shirt": _shirt("red"),
    "order_blue_shirt": _shirt("blue"),
    "pay_by_card": _paying("card"),
    "pay_by_cheque": _paying("cheque"),
    "increase_volume": "increase the volume|please increase the volume|turn the volume up|louder music",
    "decrease_volume": "decrease the volume|please decrease the volume|turn the volume down|quieter music",
    "pin_change": "change my pin|I want to change my PIN|how do I change my PIN?|I need a different PIN",
    "change_address": "change my address|I want to change my address|update my address|I live at 12 Elm Road",
    "card_not_working": "my card isnt working|my card isn't working at all|why is my card not working?",
    "balance": "whats my balance?|show my balance|show me my balance|how much money do I have?",
    "faq/ask_exchange_rate": "what is the exchange rate?|today's exchange rate|the exchange rate for yen",
    "intent_17": "book a table|I want to book a table for Amir|can I book a table at 8?|reserve a table",
    "intent_18": "how long does delivery take?|how long does delivery take to Oslo|is delivery quick",
    "intent_19": "where can I park?|where can I park my van|where do I park|where can we park nearby?",
    "intent_20": "how do I descale the kettle|how to descale the kettle|how can I descale my kettle",
}


def examples(texts):
    """Each intent's texts are parted by bars, and `[value](entity)` marks an entity."""
    found = []
    for intent, own in texts.items():
        for marked in own.split("|"):
            starts = {mark: len(_MARK.sub(r"\1", marked[: mark.start()])) for mark in _MARK.finditer(marked)}
            entities = tuple(Entity(mark[2], start, start + len(mark[1])) for mark, start in starts.items())
            found.append(Example(_MARK.sub(r"\1", marked), intent, entities))
    return found


def fit(texts):
    return QuestionWriter.fit(examples(texts), Analyser.default())


@cache
def writer():
    return fit(TEXTS)


def ask(message, intents, fitted=None, **wording):
    clause = Analyser.default().analyse(message).whole
    return (fitted or writer()).ask(clause, intents.split(), Wording(**wording))
