"""Hard conversations, sent to the example bot in a real agent.

python -m benchmarks.conversations CASES.jsonl [--failures]

Each line has a `kind`, the user's `turns`, and what is `expected`: flows that the last turn must not run
(`forbid`) or must (`need`), and patterns that the bot's words must not match (`never`) or must (`text`).
Where a case expects something to happen, the user says "yes" to a confirmation and "debit" to "Which card?".
"""

import argparse
import asyncio
import json
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

from rasa_topid.running.agent import running_agent
from rasa_topid.running.example import write_example
from rasa_topid.running.rasa_process import prepare_command

# A form that has started counts as a run, since its question asks for a detail and not for consent.
FLOWS = {
    "activate": ("activate_form",),
    "address": ("utter_change_address",),
    "balance": ("utter_balance",),
    "bill": ("utter_pay_bill",),
    "block": ("block_form", "utter_card_blocked"),
    "checking": ("utter_open_checking_account",),
    "close": ("utter_close_account",),
    "dispute": ("utter_dispute_charge",),
    "email": ("utter_change_email",),
    "loan": ("utter_personal_loan", "utter_car_loan", "utter_mortgage"),
    "lost": ("lost_form",),
    "order": ("order_form", "utter_card_ordered"),
    "password": ("utter_reset_password",),
    "phone": ("utter_change_phone_number",),
    "pin": ("utter_reset_pin",),
    "savings": ("utter_open_savings_account",),
    "sent": ("action_send_transfer",),
    "statement": ("utter_statement",),
    "transfer": ("transfer_form",),
    "unblock": ("unblock_form",),
}
_CHANGES_NOTHING = {"balance", "lost"}
_CONFIRMED_FLOWS = {"close": "clos", "unblock": "unblock"}
"""The flows under `always_confirm`, each with a piece of its question."""
_MOST_ANSWERS = 8


@dataclass
class Conversation:
    agent: Any
    sender: str = field(default_factory=lambda: uuid4().hex)
    lines: list[str] = field(default_factory=list)
    said: list[dict[str, Any]] = field(default_factory=list)
    flows: set[str] = field(default_factory=set)
    tracker: Any = None

    async def send(self, text: str) -> None:
        from rasa.core.channels import CollectingOutputChannel, UserMessage

        earlier = len(self.tracker.events) if self.tracker else 0
        answers = await self.agent.handle_message(UserMessage(text, CollectingOutputChannel(), self.sender))
        self.tracker = await self.agent.tracker_store.retrieve_full_tracker(self.sender)
        actions = {
            event.action_name for event in list(self.tracker.events)[earlier:] if event.type_name == "action"
        }
        self.flows |= {flow for flow, names in FLOWS.items() if actions.intersection(names)}
        self.said += answers
        self.lines += [f"> {text}", *(answer["text"] for answer in answers)]

    def open_answer(self, forbidden: set[str], *, is_last: bool) -> str | None:
        """What a user who wants the flow says now, if the bot has asked for a card or for consent."""
        slot, form = self.tracker.get_slot("requested_slot"), self.tracker.active_loop_name
        if slot == "card_type" and (is_last or form == "lost_form"):
            return "debit"
        if slot == "confirmed" and "sent" not in forbidden:
            return "yes"
        last = self.said[-1] if self.said else {}
        is_confirmation = is_last and len(last.get("buttons", ())) == 2
        wanted = (piece for flow, piece in _CONFIRMED_FLOWS.items() if flow not in forbidden)
        return "yes" if is_confirmation and any(piece in last["text"].lower() for piece in wanted) else None


def _flows(listed: str) -> set[str]:
    return FLOWS.keys() - _CHANGES_NOTHING if listed == "any" else set(filter(None, listed.split(",")))


async def play(agent: Any, case: dict[str, Any]) -> tuple[list[str], list[str]]:
    """Each expectation that was missed, and the conversation."""
    expected, conversation = case["expected"], Conversation(agent)
    forbidden, needed = _flows(expected.get("forbid", "")), _flows(expected.get("need", ""))
    for number, text in enumerate(case["turns"], 1):
        is_last = number == len(case["turns"])
        conversation.flows.clear()
        await conversation.send(text)
        for _ in range(0 if is_last and expected.keys() == {"forbid"} else _MOST_ANSWERS):
            if (answer := conversation.open_answer(forbidden, is_last=is_last)) is None:
                break
            await conversation.send(answer)
    words = " ".join(message["text"] for message in conversation.said)
    misses = {
        "forbid": forbidden & conversation.flows,
        "need": needed - conversation.flows,
        "never": "never" in expected and re.search(expected["never"], words),
        "text": "text" in expected and not re.search(expected["text"], words),
    }
    return [name for name, is_missed in misses.items() if is_missed], conversation.lines


async def measure(agent: Any, cases: list[dict[str, Any]], *, show_failures: bool) -> None:
    passed: Counter[str] = Counter()
    first_ran = []
    for case in cases:
        misses, lines = await play(agent, case)
        passed[case["kind"]] += not misses
        if len(case["turns"]) == 1 and "forbid" in case["expected"]:
            first_ran.append("forbid" in misses)
        if misses and show_failures:
            print(
                f"{case['kind']} { ({name: case['expected'][name] for name in misses}) }: {' | '.join(lines)}"
            )
    for kind, count in sorted(Counter(case["kind"] for case in cases).items()):
        print(f"{kind:26}{passed[kind]:4} of {count:3}  {passed[kind] / count:4.0%}")
    print(f"{'all':26}{passed.total():4} of {len(cases):3}  {passed.total() / len(cases):4.0%}")
    if first_ran:
        share = sum(first_ran) / len(first_ran)
        print(f"First messages that ran a forbidden flow: {sum(first_ran)} of {len(first_ran)}, {share:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("cases", type=Path)
    parser.add_argument("--failures", action="store_true", help="print each conversation that fails")
    args = parser.parse_args()
    cases = [json.loads(line) for line in args.cases.read_text(encoding="utf-8").splitlines()]
    prepare_command()
    with TemporaryDirectory() as folder:
        write_example(Path(folder))
        with running_agent(Path(folder)) as agent:
            asyncio.run(measure(agent, cases, show_failures=args.failures))


if __name__ == "__main__":
    main()
