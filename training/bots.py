"""Reads the model-written bots and messages in `data/`, whose README gives the format, and public corpora."""

import json
import re
import zlib
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from itertools import permutations
from pathlib import Path

from rasa_topid.heads import Role

DATA = Path(__file__).parent / "data"

_BRACES = re.compile(r"\{(!?)([^{}]*)\}")
_ENTITY = re.compile(r"\[([^\[\]]+)\]\(([^()]+)\)")
_CATCH_ALL = re.compile(r"scope|fallback|off.?topic|^oos$|unknown|irrelevant", re.IGNORECASE)
_SMALL_WORDS = frozenset(
    re.findall(
        r"\S+",
        "i i'd i'm me my we our you your it its this that a an the to of for in on at from with about "
        "and or is are am be do does can could would will want need like please "
        "how what what's which when where who there any get have tell",
    )
)
# The encoder never sees these, so that the judge's scorer can learn how it does on a new bot.
_ONE_BOT_IN = 5
_HELD_OUT_CORPORA = (
    "bitext_support",
    "nlpjs_support",
    "watson_banking",
    "watson_customer_care",
    "leon",
    "star",
)


@dataclass(frozen=True)
class Piece:
    text: str
    role: Role | None
    """None where the data does not say."""


@dataclass(frozen=True)
class Line:
    pieces: tuple[Piece, ...]
    entities: tuple[tuple[str, str], ...] = ()
    """Each entity's value and type."""

    @classmethod
    def plain(cls, text: str, role: Role | None = None) -> "Line":
        return cls((Piece(text, role),))

    @property
    def text(self) -> str:
        return " ".join(piece.text for piece in self.pieces)


@dataclass
class Intent:
    name: str
    title: str = ""
    kind: str = ""
    """`acts`, `tells` or `chat`. A public corpus does not say."""
    lines: dict[str, list[Line]] = field(default_factory=lambda: defaultdict(list))
    """By their mark: `e`, `+`, `-refuse` and so on. Those from `customers/` are under `customer`."""

    @property
    def is_catch_all(self) -> bool:
        return bool(_CATCH_ALL.search(self.name))


@dataclass
class Vague:
    line: Line
    choices: list[tuple[str, Line]] = field(default_factory=list)
    """Each reply that picks an intent, after that intent."""
    stalls: list[tuple[str, Line]] = field(default_factory=list)
    """Each reply that picks nothing, after its mark."""

    @property
    def meanings(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(intent for intent, _ in self.choices))


@dataclass
class Bot:
    name: str
    intents: dict[str, Intent] = field(default_factory=dict)
    missing: list[Line] = field(default_factory=list)
    customers_missing: list[Line] = field(default_factory=list)
    background: list[Line] = field(default_factory=list)
    several: list[list[tuple[str, Line]]] = field(default_factory=list)
    follow_ups: list[list[tuple[str, Line]]] = field(default_factory=list)
    vague: list[Vague] = field(default_factory=list)
    is_written: bool = True

    @cached_property
    def blurred(self) -> list[Vague]:
        return _blurred(self)

    @property
    def is_held_out(self) -> bool:
        if self.is_written:
            return zlib.crc32(self.name.encode()) % _ONE_BOT_IN == 0
        return self.name in _HELD_OUT_CORPORA


def written_bots() -> list[Bot]:
    bots = [read_bot(path) for path in sorted(DATA.glob("bots/*.txt"))]
    for bot in bots:
        if (path := DATA / "customers" / f"{bot.name}.txt").exists():
            _add_customers(bot, path)
    return bots


def _add_customers(bot: Bot, path: Path) -> None:
    intent = Intent("")
    for row in path.read_text(encoding="utf-8").splitlines():
        mark, _, text = row.partition(" ")
        if mark == "##":
            intent = bot.intents[text.strip()]
        elif mark in ("+:", "x:"):
            (intent.lines["customer"] if mark == "+:" else bot.customers_missing).append(Line.plain(text))


def read_bot(path: Path) -> Bot:
    content = path.read_text(encoding="utf-8")
    role = Role.MAIN if "{" in content else None
    bot, intent = Bot(path.stem), Intent("")
    for row in filter(None, map(str.strip, content.splitlines())):
        mark, _, rest = row.partition(": ")
        if row.startswith("## "):
            name, title, kind = map(str.strip, row[3:].split("|"))
            intent = bot.intents.setdefault(name, Intent(name, title, kind))
        elif row.startswith("#"):
            continue
        elif row.startswith("? "):
            bot.vague.append(Vague(parse_line(row[2:], role)))
        elif mark in ("> wait", "> ask", "> neither", "> none"):
            bot.vague[-1].stalls.append((mark[2:], parse_line(rest, None)))
        elif mark.startswith("> ") and mark[2:] in bot.intents:
            bot.vague[-1].choices.append((mark[2:], parse_line(rest, None)))
        elif mark in ("m", "f"):
            names, _, texts = rest.partition(": ")
            parts = zip(re.split(r" [+>] ", names), texts.split("|"), strict=True)
            turns = [(bot.intents[name].name, parse_line(text, role)) for name, text in parts]
            (bot.several if mark == "m" else bot.follow_ups).append(turns)
        elif mark == "x":
            bot.missing.append(parse_line(rest, role))
        elif mark == "b":
            bot.background.append(Line.plain(parse_line(rest, None).text, Role.BACKGROUND))
        elif mark in ("e", "+", "-near", "-refuse", "-if", "-past", "-about", "-other"):
            intent.lines[mark].append(parse_line(rest, role if mark in ("e", "+", "-near") else None))
        else:
            raise ValueError(f"{path}: cannot read the line {row!r}. See {DATA / 'README.md'}.")
    return bot


def parse_line(text: str, role: Role | None) -> Line:
    """`role` is that of the text outside the braces."""
    parts = _BRACES.split(_ENTITY.sub(r"\1", text))
    pieces = [Piece(parts[0].strip(), role)]
    for mark, inside, after in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        pieces += [
            Piece(inside.strip(), Role.RULED_OUT if mark else Role.BACKGROUND),
            Piece(after.strip(), role),
        ]
    return Line(tuple(piece for piece in pieces if piece.text), tuple(_ENTITY.findall(text)))


def _blurred(bot: Bot) -> list[Vague]:
    """Vague messages made from two intents' twin examples, by dropping the words that tell them apart."""
    examples = [
        (name, _words(line.text)) for name, intent in bot.intents.items() for line in intent.lines["e"]
    ]
    made: dict[str, set[str]] = defaultdict(set)
    for (name, own), (other_name, other) in permutations(examples, 2):
        shared = [word for word in own if word in other or word in _SMALL_WORDS]
        are_twins = 0 < len(own) - len(shared) <= 2 and 0 < len(set(other) - set(own) - _SMALL_WORDS) <= 2
        if (
            name != other_name
            and are_twins
            and len(set(shared) - _SMALL_WORDS) >= 2
            and shared[-1] not in _SMALL_WORDS
        ):
            made[" ".join(shared)] |= {name, other_name}
    return [
        Vague(Line.plain(text), [(meaning, Line.plain(meaning)) for meaning in sorted(made[text])])
        for text in sorted(made.keys() - {" ".join(words) for _, words in examples})
        if len(made[text]) <= 3
    ]


def _words(text: str) -> list[str]:
    return re.findall(r"[\w']+", text.lower())


def general_messages() -> dict[str, list[str]]:
    """By file and section, as in `safety/crisis`. Files such as `safety.2.txt` add to `safety.txt`."""
    sections: dict[str, list[str]] = defaultdict(list)
    for path in sorted(DATA.glob("general/*.txt")):
        section: list[str] = []
        for row in filter(None, map(str.strip, path.read_text(encoding="utf-8").splitlines())):
            if row.startswith("## "):
                section = sections[f"{path.name.partition('.')[0]}/{row[3:]}"]
            elif not row.startswith("# "):
                section.append(row)
    return sections


def public_bots(corpora: Path) -> list[Bot]:
    """Each public corpus as a bot that has only examples."""
    bots = []
    for path in sorted(corpora.glob("intents/*.jsonl")):
        bot = Bot(path.stem, is_written=False)
        for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
            intent = bot.intents.setdefault(row["intent"], Intent(row["intent"]))
            intent.lines["e"].append(Line.plain(row["text"]))
        bot.intents = {name: intent for name, intent in bot.intents.items() if len(intent.lines["e"]) >= 4}
        bots.append(bot)
    return bots
