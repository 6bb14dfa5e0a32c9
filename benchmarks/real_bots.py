"""Scores the fourteen real bots through `Clarifier.respond`: python -m benchmarks.real_bots DATA

They are for judging only: no weight, word list or rule is made from them.
"""

import argparse
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random

from ruamel.yaml import YAML

from rasa_topid import Clarifier
from rasa_topid.intents.examples import Entity, Example

_MARKUP = re.compile(r"\[([^\]]+)\](?:\((\w+)[^)]*\)|\{[^}]*?\"entity\":\s*\"([^\"]+)\"[^}]*\})")
_FOLLOW_UPS = Path(__file__).with_name("follow_ups.jsonl")
"""Model-written. A follow-up is scored if the message before it ran."""
_TRAINED, _SENT, _ONE_INTENT_IN = 8, 4, 7

Results = Iterator[tuple[str, bool, str]]
"""A figure's name, whether one message counts towards it, and that message with what became of it."""


def real_bots(data: Path) -> dict[Path, list[Example]]:
    """Each bot's folder, with its examples."""
    bots = {}
    for folder in sorted(data.glob("real-bots/*/")):
        bots[folder] = [
            Example(
                row["text"],
                row["intent"],
                tuple(Entity(e["entity"], e["start"], e["end"]) for e in row.get("entities") or ()),
            )
            for row in read_rows(folder / "examples.jsonl")
        ]
    for folder in sorted(data.glob("bots/*/")):
        bots[folder] = [
            example for path in sorted(folder.glob("data/**/*.yml")) for example in read_nlu(path)
        ]
    return bots


def read_nlu(path: Path) -> list[Example]:
    """The examples in one of Rasa's YAML files, read without Rasa."""
    return [
        _example(line.strip()[2:], block["intent"])
        for block in YAML(typ="safe").load(path).get("nlu") or ()
        if "intent" in block
        for line in block["examples"].splitlines()
        if line.strip().startswith("- ")
    ]


def read_rows(path: Path) -> list[dict]:
    return (
        [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()] if path.exists() else []
    )


def _example(line: str, intent: str) -> Example:
    entities = []
    for mark in _MARKUP.finditer(line):
        start = len(_MARKUP.sub(r"\1", line[: mark.start()]))
        entities.append(Entity(mark[2] or mark[3], start, start + len(mark[1])))
    return Example(_MARKUP.sub(r"\1", line), intent, tuple(entities))


def score_messages(bot: Clarifier, rows: list[dict]) -> Results:
    """The figures that the data's README defines, for rows of the `customers.jsonl` kind."""
    for row in rows:
        turn, kind = bot.respond(row["text"]), row["kind"]
        ran, offered = (
            {request.intent for request in turn.requests},
            [option.intent for option in turn.options],
        )
        acted = {intent for intent in ran if not bot.judge.is_out_of_scope(intent)}
        said = f"{row['text']} {row.get('intents', '')} -> ran {sorted(ran)}, offered {offered}"
        if offered:
            yield from (("options a question, of 4", place < len(offered), said) for place in range(4))
        if kind in ("clear", "kept"):
            wanted = set(row["intents"])
            yield f"{kind}: at once", bool(ran) and ran <= wanted, said
            yield f"{kind}: wrong", bool(acted - wanted), said
            yield f"{kind}: refused", not (acted or ran & wanted or offered), said
            yield f"{kind}: reached", bool(wanted & {*ran, *offered}), said
        elif kind in ("missing", "left out"):
            yield f"{kind}: ran", bool(acted), said
            yield f"{kind}: declined", not (acted or offered), said
        elif kind == "no-request":
            yield "no request: ran", bool(ran & set(row["forbid"])), said
        elif kind == "follow-up":
            second = bot.respond(row["then"], turn.state)
            after = {request.intent for request in second.requests}
            if ran:
                said = f"{said}; {row['then']} {row['then_intents']} -> {sorted(after)}"
                yield "follow-up: at once", bool(after) and after <= set(row["then_intents"]), said
                yield "follow-up: wrong", bool(after - set(row["then_intents"])), said
        else:
            for intent, reply in row["replies"].items():
                after = (
                    {request.intent for request in bot.respond(reply, turn.state).requests}
                    if offered
                    else set()
                )
                yield "vague: served", intent in ran | after, f"{said}; {reply} [{intent}] -> {sorted(after)}"
            if offered:
                stalled = bot.respond(row["stall"], turn.state).requests
                yield "vague: stall ran", bool(stalled), f"{said}; {row['stall']}"


def leave_out(examples: list[Example]) -> tuple[list[Example], list[dict]]:
    """A few examples of most intents to train on, and other examples of all to send."""
    random, own = Random(0), defaultdict(list)
    for example in {example.text.casefold(): example for example in examples}.values():
        own[example.intent].append(example)
    left_out = random.sample(sorted(own), max(len(own) // _ONE_INTENT_IN, 1))
    trained, rows = [], []
    for intent, some in sorted(own.items()):
        random.shuffle(some)
        count = 0 if intent in left_out else min(_TRAINED, max(len(some) - 2, 1))
        trained += some[:count]
        sent = some[count:][: _SENT if count else _TRAINED]
        rows += [{"kind": "kept" if count else "left out", "text": e.text, "intents": [intent]} for e in sent]
    return trained, rows


def print_figures(results: Results, show: str | None) -> None:
    figures = defaultdict(list)
    for name, counts, said in results:
        figures[name].append(counts)
        if show == (name if counts else f"not {name}"):
            print(said)
    for name, counted in sorted(figures.items()):
        print(f"{name:26} {sum(counted) / len(counted):6.1%} of {len(counted)}")


def _results(data: Path, *, with_left_out: bool) -> Results:
    for folder, examples in real_bots(data).items():
        follow_ups = [row for row in read_rows(_FOLLOW_UPS) if row["bot"] == folder.name]
        if customers := read_rows(folder / "customers.jsonl") + follow_ups:
            yield from score_messages(Clarifier.fit(examples), customers)
        if with_left_out:
            trained, rows = leave_out(examples)
            yield from (result for result in score_messages(Clarifier.fit(trained), rows) if ":" in result[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--customers-only", action="store_true")
    parser.add_argument(
        "--show", help="print the messages behind a figure, as in 'clear: wrong' or 'not vague: served'"
    )
    args = parser.parse_args()
    print_figures(_results(args.data, with_left_out=not args.customers_only), args.show)


if __name__ == "__main__":
    main()
