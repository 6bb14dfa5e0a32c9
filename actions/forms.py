"""Checks what the forms are told. Each form starts empty, so nothing is left over from an earlier one."""

import re
from abc import ABC, abstractmethod
from typing import Any

from rasa_sdk import Action, Tracker
from rasa_sdk.events import SlotSet
from rasa_sdk.executor import CollectingDispatcher
from rasa_sdk.types import DomainDict

from .amounts import in_dollars
from .bank import TRANSFER_SLOTS

Slots = dict[str, Any]


class _ValidateForm(Action, ABC):
    """Rasa runs `validate_FORM` when the form starts, and after each message while it is active."""

    @property
    @abstractmethod
    def form(self) -> str: ...

    @abstractmethod
    def start(self, dispatcher: CollectingDispatcher, tracker: Tracker) -> Slots:
        """Every slot of the form, from the message that starts it."""

    @abstractmethod
    def answer(self, dispatcher: CollectingDispatcher, tracker: Tracker) -> Slots:
        """The slots that a later message changes. With none, the bot's rules deal with the message."""

    def name(self) -> str:
        return f"validate_{self.form}"

    def run(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: DomainDict
    ) -> list[dict[str, Any]]:
        asked = tracker.get_slot("requested_slot")
        if _is_starting(tracker):
            if asked:  # by another form
                dispatcher.utter_message(response="utter_dropped_form")
            slots = self.start(dispatcher, tracker)
        elif not (slots := self.answer(dispatcher, tracker)) and _intent(tracker) in ("inform", "affirm"):
            dispatcher.utter_message(response="utter_not_an_answer")
            slots = {asked: None}
        return [SlotSet(name, value) for name, value in slots.items()]


class ValidateTransferForm(_ValidateForm):
    form = "transfer_form"

    def start(self, dispatcher: CollectingDispatcher, tracker: Tracker) -> Slots:
        return dict.fromkeys(TRANSFER_SLOTS) | _details(dispatcher, tracker)

    def answer(self, dispatcher: CollectingDispatcher, tracker: Tracker) -> Slots:
        asked, filled = tracker.get_slot("requested_slot"), tracker.slots_to_validate()
        if asked in ("recipient", "amount") and filled:
            details = _details(dispatcher, tracker)
            if asked not in details:
                details[asked] = _free_text(dispatcher, filled[asked].removeprefix("to "))
            return details
        if _intent(tracker) == "transfer_money" and not filled:
            return self.start(dispatcher, tracker)
        if _intent(tracker) in ("inform", "affirm", "deny", "transfer_money", "nlu_fallback"):
            details = _details(dispatcher, tracker)
            # "For my sister's birthday" is a reference, and not a new recipient.
            if "reference" in filled and "amount" not in details:
                details = {}
            if any(tracker.get_slot(name) != value for name, value in details.items()):
                # A corrected transfer is confirmed anew, even after "yes, but make it $60".
                return {asked: None} | details
        if "reference" in filled:
            return {"reference": _free_text(dispatcher, filled["reference"])}
        return dict(filled)


class _ValidateCardForm(_ValidateForm):
    def start(self, dispatcher: CollectingDispatcher, tracker: Tracker) -> Slots:
        if cards := _values(tracker, "card_type"):
            return {"card_type": _one_card(cards)}
        # "Order a new one" is about the card that was spoken of last. "Order a new card" may not be.
        text = tracker.latest_message["text"].lower()
        refers_back = re.search(r"\b(it|one|them)\b", text) and "card" not in text
        return {"card_type": tracker.get_slot("card_type") if refers_back else None}

    def answer(self, dispatcher: CollectingDispatcher, tracker: Tracker) -> Slots:
        return {"card_type": _one_card(_values(tracker, "card_type"))} if tracker.slots_to_validate() else {}


class ValidateBlockForm(_ValidateCardForm):
    form = "block_form"


class ValidateUnblockForm(_ValidateCardForm):
    form = "unblock_form"


class ValidateOrderForm(_ValidateCardForm):
    form = "order_form"


class ValidateActivateForm(_ValidateCardForm):
    form = "activate_form"


class ValidateLostForm(_ValidateCardForm):
    form = "lost_form"


def _is_starting(tracker: Tracker) -> bool:
    """Whether the form became active after the latest message."""
    kinds = (event["event"] for event in reversed(tracker.events))
    return next(kind for kind in kinds if kind in ("user", "active_loop")) == "active_loop"


def _intent(tracker: Tracker) -> str | None:
    return tracker.latest_message.get("intent", {}).get("name")


def _values(tracker: Tracker, *entities: str) -> set[str]:
    found = tracker.latest_message.get("entities", [])
    return {str(entity["value"]) for entity in found if entity["entity"] in entities}


def _one_card(named: set[str]) -> str | None:
    """None, so that the form asks, if the message names two cards or one that the bank does not have."""
    cards = {card.lower() for card in named}
    return "both" if "both" in cards else cards.pop() if cards in ({"debit"}, {"credit"}) else None


def _details(dispatcher: CollectingDispatcher, tracker: Tracker) -> Slots:
    """The recipient and the amount that the message names. One in doubt is None, so the form asks."""
    details: Slots = {}
    if payees := _values(tracker, "payee"):
        payee = payees.pop()
        is_someone_elses = re.search(rf"{re.escape(payee)}['’]s\b", tracker.latest_message["text"])
        details["recipient"] = None if payees or is_someone_elses else payee
    if amounts := set(map(in_dollars, _values(tracker, "amount", "number"))):
        details["amount"] = amounts.pop() if len(amounts) == 1 else None
        if details["amount"] is None:
            dispatcher.utter_message(response="utter_unclear_amount")
    return details


def _free_text(dispatcher: CollectingDispatcher, text: str) -> str | None:
    """A question or a button's payload is no name and no reference."""
    if text.strip() and not text.startswith("/") and not text.rstrip().endswith("?"):
        return text.strip()
    dispatcher.utter_message(response="utter_not_an_answer")
    return None
