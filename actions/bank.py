"""The help desk's own actions. A real bot would call its bank's systems here."""

from typing import Any

from rasa_sdk import Action, Tracker
from rasa_sdk.events import SlotSet
from rasa_sdk.executor import CollectingDispatcher
from rasa_sdk.types import DomainDict

TRANSFER_SLOTS = ("recipient", "amount", "reference", "confirmed")


class SendTransfer(Action):
    def name(self) -> str:
        return "action_send_transfer"

    def run(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: DomainDict
    ) -> list[dict[str, Any]]:
        recipient, amount, reference, _ = (tracker.get_slot(slot) for slot in TRANSFER_SLOTS)
        dispatcher.utter_message(text=f'Sent {amount} to {recipient}, with the reference "{reference}".')
        return [SlotSet(slot, None) for slot in TRANSFER_SLOTS]
