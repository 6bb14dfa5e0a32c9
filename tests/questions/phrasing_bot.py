"""A small shop-and-bank bot, with examples in every shape that the rules must read."""

from functools import cache

from rasa_topid.questions.writer import QuestionWriter
from rasa_topid.encoder import Encoder
from rasa_topid.intents.examples import Example
from rasa_topid.open_intents.model import OpenIntentModel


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
    "pin_change": "change my PIN|I want to change my PIN|how do I change my PIN?|I need a different PIN",
    "change_address": "change my address|I want to change my address|update my address|I live at 12 Elm Road",
    "cancel_transfer": "cancel a transfer|I want to cancel a transfer|stop the transfer to Omar",
    "card_not_working": "my card isn't working|my card doesn't work|why is my card not working?|broken card",
    "payment_declined": "my payment was declined|why was my payment declined?|a declined payment",
    "check_balance": "what's my balance?|check my balance|show me my balance|how much money do I have?",
    "faq/ask_exchange_rate": "what is the exchange rate?|today's exchange rate|the exchange rate for yen",
    "intent_17": "book a table|I want to book a table for Amir|can I book a table at 8?|reserve a table",
    "intent_18": "how long does delivery take?|how long does delivery take to Oslo|is delivery quick",
    "intent_19": "where can I park?|where can I park my van|where do I park|where can we park nearby?",
    "intent_20": "I forgot my password|I forgot my password again|oh no, I have forgotten my password",
    "intent_21": "well done|well done indeed|well done, truly|bravo",
    "intent_22": "so sorry|so sorry about that|so sorry, truly|alas",
}
EXAMPLES = [Example(text, intent) for intent, texts in TEXTS.items() for text in texts.split("|")]


@cache
def writer():
    return QuestionWriter.fit(EXAMPLES, Encoder.default(), OpenIntentModel.shipped())
