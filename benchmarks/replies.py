"""Where typed replies go, on the written bots that the encoder never saw: python -m benchmarks.replies

The thresholds for replies were set on these bots, so `benchmarks.real_bots` is the fairer test.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator
from random import Random
from typing import Any

from rasa_topid import Clarifier
from rasa_topid.clarifier import Turn
from rasa_topid.conversation import OpenQuestion, State
from rasa_topid.request import Request
from training.bots import Bot, Vague, written_bots

_NO_REQUEST = ("-refuse", "-if", "-past", "-about", "-other")


def fit(bot: Bot) -> Clarifier:
    return Clarifier.fit({name: [line.text for line in i.lines["e"]] for name, i in bot.intents.items()})


def asked(clarifier: Clarifier, vague: Vague) -> dict[str, Any]:
    """The state after a question between the message's true meanings."""
    text = vague.line.text
    question = clarifier.writer.ask(clarifier.analyser.analyse(text).whole, vague.meanings, clarifier.wording)
    return State(OpenQuestion("0", question, Request(text, [], {"kind": "ambiguous"}))).to_dict()


def replies(bot: Bot, vague: Vague, random: Random) -> Iterator[tuple[str, str, str | None]]:
    """Each reply's kind, its text, and the intent that it should run."""
    yield from (("choice", line.text, intent) for intent, line in vague.choices)
    yield from (("neither" if mark == "neither" else "stall", line.text, None) for mark, line in vague.stalls)
    offered = [bot.intents[name] for name in vague.meanings]
    for kind, marks in (("no request", _NO_REQUEST), ("near miss", ("-near",))):
        if lines := [line for intent in offered for mark in marks for line in intent.lines[mark]]:
            yield kind, random.choice(lines).text, None
    others = [i for i in bot.intents.values() if i not in offered and i.kind != "chat" and i.lines["+"]]
    other = random.choice(others)
    yield "new request", random.choice(other.lines["+"]).text, other.name


def outcome(clarifier: Clarifier, turn: Turn, meant: str | None) -> str:
    ran = {r.intent for r in turn.requests if r.intent and not clarifier.judge.is_out_of_scope(r.intent)}
    if ran:
        return "right" if ran == {meant} else "wrong"
    return "still open" if turn.options else "closed"


def measure(bot: Bot) -> Iterator[tuple[str, str, str]]:
    """Each reply's kind, its outcome, and what was said."""
    clarifier, random = fit(bot), Random(0)
    for vague in (vague for vague in bot.vague if 2 <= len(vague.meanings) <= 4):
        state, first = asked(clarifier, vague), clarifier.respond(vague.line.text)
        for kind, text, meant in replies(bot, vague, random):
            said = f"{vague.line.text} {vague.meanings} > {text}"
            yield kind, outcome(clarifier, clarifier.respond(text, state), meant), said
            if kind == "choice":
                last = clarifier.respond(text, first.state) if first.options else first
                yield "choice, after the bot's own turn", outcome(clarifier, last, meant), said


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wrong", action="store_true", help="print each reply that ran a wrong intent")
    args = parser.parse_args()
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for bot in (bot for bot in written_bots() if bot.is_held_out):
        for kind, result, said in measure(bot):
            counts[kind][result] += 1
            if args.wrong and result == "wrong":
                print(f"{kind}: {said}")
    for kind, results in sorted(counts.items()):
        shares = (f"{result} {count / results.total():.1%}" for result, count in sorted(results.items()))
        print(f"{kind} ({results.total()}): {', '.join(shares)}")


if __name__ == "__main__":
    main()
