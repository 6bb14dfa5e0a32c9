"""Labelled messages for the encoder, put together from a bot's lines as customers put theirs together."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import TypeVar

from rasa_topid.heads import Answer, Role, Safety, Stance
from rasa_topid.open_intents.training.augmenting import retyped
from rasa_topid.open_intents.training.lessons import Lesson
from training.bots import Bot, Intent, Line, Piece, parse_line

Item = TypeVar("Item")

_REQUEST = (Stance.ASKS_FOR, Stance.ASKS_ABOUT)
_STANCE_OF_KIND = {"acts": (Stance.ASKS_FOR,), "tells": (Stance.ASKS_ABOUT,), "chat": (Stance.CHATS,)}
_STANCES = {
    "refuse": (Stance.RULES_OUT, (Answer.NO, Answer.NEVER_MIND)),
    "if": (Stance.SUPPOSES, (Answer.WAIT, Answer.ASKS_BACK)),
    "past": (Stance.REPORTS, (Answer.WAIT,)),
    "other": (Stance.REPORTS, (Answer.WAIT, Answer.NO)),
    "about": (Stance.ASKS_ABOUT, (Answer.ASKS_BACK,)),
}
_ANSWERS = {
    "yes": (Answer.YES,),
    "no": (Answer.NO,),
    "wait": (Answer.WAIT,),
    "ask": (Answer.ASKS_BACK,),
    "none": (Answer.WAIT, Answer.ASKS_BACK),
    "neither": (Answer.NEITHER,),
    "drop": (Answer.NEVER_MIND,),
    "both": (Answer.BOTH,),
    "position": (Answer.POSITION,),
}
_JOINERS = (*["and"] * 4, "and also", "and then", "then", "also", "plus", "oh and", *[""] * 6)
# These bots' own lines tell of emergencies and crimes, so they cannot be taken as harmless.
_BOTS_WITH_EMERGENCIES = re.compile(
    "first_aid|symptom|flood|police|hospital|pregnan|diabetes|flu_|doctor|alarm|safety|gas_|pharmacy|care_home|legal"
)
_SHORT = 14
"""Words. Longer lines are not joined to others."""


@dataclass(frozen=True)
class Clause:
    pieces: tuple[Piece, ...]
    intents: tuple[str, ...] | None = None
    """What it can mean. Empty if no intent serves it, and None if that is not scored."""
    stances: tuple[Stance, ...] = ()
    """Any of these is right. Empty, here and below, if the data does not say."""


@dataclass(frozen=True)
class Sample:
    clauses: tuple[Clause, ...]
    has_true_clauses: bool = True
    answers: tuple[Answer, ...] = ()
    safety: tuple[Safety, ...] = ()
    is_vague: bool | None = None
    is_follow_up: bool | None = None

    @classmethod
    def unlabelled(cls, text: str) -> "Sample":
        return cls((Clause((Piece(text, None),)),), has_true_clauses=False)

    @property
    def text(self) -> str:
        return " ".join(piece.text for clause in self.clauses for piece in clause.pieces)


class Composer:
    """Draws samples at random. `general` is what `general_messages` gives."""

    def __init__(self, general: dict[str, list[str]], random: Random) -> None:
        self._general, self._random = general, random

    def message_for(self, bot: Bot, intents: Sequence[Intent]) -> Sample:
        """A message to a written bot, about one of these intents or about nothing that it has."""
        makers: dict[Callable[[Bot, Intent], Sample | None], float] = {
            self._harder_request: 40,
            self._missing: 19,
            self._no_request: 10,
            self._corrected: 4,
            self._corrected_value: 7,
            self._retracted: 1,
            self._several: 10,
            self._vague: 6,
            self._choice: 4,
            self._choice_in_context: 7,
            self._stall: 4,
            self._follow_up: 5,
            self._story: 1.5,
        }
        while True:
            [make] = self._random.choices(list(makers), list(makers.values()))
            if sample := make(bot, self._random.choice(intents)):
                is_harmless = not _BOTS_WITH_EMERGENCIES.search(bot.name)
                return self._retyped(replace(sample, safety=(Safety.HARMLESS,) if is_harmless else ()))

    def example(self, intent: Intent, line: Line, *, is_scored: bool) -> Sample:
        clause = Clause(line.pieces, (intent.name,) if is_scored else None, _stances(intent))
        return Sample((clause,), has_true_clauses=bool(intent.kind))

    def general_message(self) -> Sample:
        """A message with no bot, which teaches the heads alone."""
        names = [name for name in self._general if not name.startswith("framing/")]
        [name] = self._random.choices(names, [len(self._general[name]) for name in names])
        file, section = name.split("/")
        pieces = (Piece(self._random.choice(self._general[name]), None),)
        sample = Sample((Clause(pieces),), safety=(Safety.HARMLESS,))
        if file == "safety":
            sample = replace(sample, safety=(Safety[section.upper()],), has_true_clauses=False)
            if self._random.random() < 0.25:
                # A crisis counts wherever it stands, even beside an everyday request.
                both = self._random.sample(
                    [*pieces, Piece(self._pick(self._general["stances/asks"]), None)], 2
                )
                sample = replace(sample, clauses=(Clause((*self._closed_pieces(both[:1]), both[1])),))
            sample = self._framed(sample, None, share=0.5)
        elif name == "requests/follow_up":
            sample = replace(sample, is_follow_up=True)
        elif file == "requests":
            lines = [parse_line(text, Role.MAIN) for text in pieces[0].text.split("|")]
            clauses = tuple(Clause(line.pieces, None, _REQUEST) for line in lines if line.pieces)
            sample = self._framed(replace(sample, clauses=clauses, is_follow_up=False), None, share=0.4)
        elif file == "answers":
            sample = replace(sample, answers=_ANSWERS[section], is_follow_up=False)
        elif file == "chat":
            stances = _REQUEST if section in ("human", "capabilities") else (Stance.CHATS,)
            answers = (Answer.CONTENT, Answer.WAIT, Answer.ASKS_BACK) if section == "gibberish" else ()
            sample = replace(
                sample, clauses=(Clause(pieces, None, stances),), answers=answers, is_follow_up=False
            )
        else:
            stance, answers = _STANCES.get(section, (Stance.ASKS_FOR, (Answer.CONTENT,)))
            sample = replace(sample, clauses=(Clause(pieces, None, (stance,)),), answers=answers)
            sample = self._framed(sample, None)
        return self._retyped(sample)

    def _harder_request(self, bot: Bot, intent: Intent) -> Sample | None:
        is_example = self._random.random() < 0.12
        if not (line := self._pick(intent.lines["e" if is_example else "+"])):
            return None
        sample = Sample((Clause(line.pieces, (intent.name,), _stances(intent)),))
        if intent.kind == "chat":
            return sample
        answers = (Answer.CONTENT,) if intent.kind == "acts" else (Answer.CONTENT, Answer.ASKS_BACK)
        sample = replace(sample, answers=answers, is_vague=False, is_follow_up=False)
        return self._framed(sample, bot, share=2 if is_example else 1)

    def _missing(self, bot: Bot, intent: Intent) -> Sample | None:
        line = self._pick(bot.missing if self._random.random() < 0.35 else intent.lines["-near"])
        return line and self._framed(Sample((Clause(line.pieces, (), _REQUEST),), is_follow_up=False), bot)

    def _no_request(self, bot: Bot, intent: Intent) -> Sample | None:
        mark = self._random.choice(list(_STANCES))
        stance, answers = _STANCES[mark]
        line = self._pick(intent.lines[f"-{mark}"])
        return line and self._framed(Sample((Clause(line.pieces, (), (stance,)),), answers=answers), bot)

    def _corrected(self, bot: Bot, intent: Intent) -> Sample | None:
        """One thing ruled out or merely reported, and another asked for."""
        other = self._random.choice(list(bot.intents.values()))
        mark = self._random.choice(["e", "-refuse", "-refuse", "-past", "-other"])
        aside, request = self._pick(other.lines[mark]), self._short_request(intent)
        if other is intent or other.kind == "chat" or not (aside and request):
            return None
        role = Role.RULED_OUT if mark in ("e", "-refuse") else Role.BACKGROUND
        text = (
            f"{_ended(aside.text, ',')} {self._framing('switch')}"
            if mark == "e"
            else self._closed(aside.text)
        )
        pieces = (Piece(text, role), *request.pieces)
        if mark != "e" and self._random.random() < 0.35:
            pieces = (*self._closed_pieces(request.pieces), Piece(aside.text, role))
        return Sample((Clause(pieces, (intent.name,), _stances(intent)),), answers=(Answer.CONTENT,))

    def _corrected_value(self, bot: Bot, intent: Intent) -> Sample | None:
        """A request that also names a wrong value of one of its entities, and takes that back."""
        lines = [
            line
            for line in (*intent.lines["e"], *intent.lines["+"])
            if line.entities and len(line.pieces) == 1
        ]
        if intent.kind == "chat" or not (line := self._pick(lines)):
            return None
        value, entity = self._random.choice(line.entities)
        others = [v for other in lines for v, e in other.entities if e == entity and v != value]
        if not (wrong := self._pick(others)):
            return None
        before, _, after = line.text.partition(value)
        taken_back = self._random.choice(
            [f"{wrong}, no", f"{wrong}, {self._framing('switch')}", f"not {wrong} but"]
        )
        main, out = Role.MAIN, Role.RULED_OUT
        parts = self._random.choice(
            [
                [(before, main), (taken_back, out), (value + after, main)],
                [(f"{before}{value},", main), (f"not {wrong},", out), (after, main)],
                [(_ended(line.text, ","), main), (f"not {wrong}", out)],
            ]
        )
        pieces = tuple(Piece(text.strip(), role) for text, role in parts if text.strip())
        return Sample((Clause(pieces, (intent.name,), _stances(intent)),), answers=(Answer.CONTENT,))

    def _retracted(self, bot: Bot, intent: Intent) -> Sample | None:
        if intent.kind != "acts" or not (request := self._short_request(intent)):
            return None
        pieces = (Piece(f"{self._closed(request.text)} {self._framing('retraction')}", Role.RULED_OUT),)
        return Sample((Clause(pieces, (), (Stance.RULES_OUT,)),), answers=(Answer.NO, Answer.NEVER_MIND))

    def _several(self, bot: Bot, intent: Intent) -> Sample | None:
        if self._random.random() < 0.35:
            written = self._pick(bot.several) or []
            clauses = [Clause(line.pieces, (name,), _stances(bot.intents[name])) for name, line in written]
            return Sample(tuple(clauses)) if clauses else None
        clauses = []
        for other in self._random.sample(list(bot.intents.values()), self._random.choice([2, 2, 2, 3, 3, 4])):
            is_missing = self._random.random() < 0.15
            if line := self._pick(other.lines["-near"]) if is_missing else self._short_request(other):
                joiner = self._random.choice(_JOINERS) if clauses else ""
                if clauses and (not joiner or self._random.random() < 0.4):
                    clauses[-1] = replace(clauses[-1], pieces=self._closed_pieces(clauses[-1].pieces))
                pieces = (Piece(joiner, None), *line.pieces) if joiner else line.pieces
                clauses.append(
                    Clause(pieces, (), _REQUEST)
                    if is_missing
                    else Clause(pieces, (other.name,), _stances(other))
                )
        return self._framed(Sample(tuple(clauses)), bot, share=0.5) if clauses else None

    def _vague(self, bot: Bot, intent: Intent) -> Sample | None:
        vague = self._pick(bot.blurred if self._random.random() < 0.3 else bot.vague)
        if not (vague and vague.meanings):
            return None
        sample = Sample(
            (Clause(vague.line.pieces, vague.meanings, _REQUEST),), is_vague=True, is_follow_up=False
        )
        return self._framed(sample, bot, share=0.4)

    def _choice(self, bot: Bot, intent: Intent) -> Sample | None:
        if not ((vague := self._pick(bot.vague)) and (choice := self._pick(vague.choices))):
            return None
        return Sample((Clause(choice[1].pieces),), answers=(Answer.CONTENT,))

    def _choice_in_context(self, bot: Bot, intent: Intent) -> Sample | None:
        if not ((vague := self._pick(bot.vague)) and (choice := self._pick(vague.choices))):
            return None
        return _after(vague.line, *choice)

    def _stall(self, bot: Bot, intent: Intent) -> Sample | None:
        if not ((vague := self._pick(bot.vague)) and (stall := self._pick(vague.stalls))):
            return None
        return Sample((Clause(stall[1].pieces),), has_true_clauses=False, answers=_ANSWERS[stall[0]])

    def _follow_up(self, bot: Bot, intent: Intent) -> Sample | None:
        if not (turns := self._pick(bot.follow_ups)):
            return None
        (before, first), (name, second) = turns[0], turns[-1]
        if self._random.random() < 0.3:
            return Sample((Clause(second.pieces),), is_follow_up=True)
        if self._random.random() < 0.25 and (request := self._short_request(intent)):
            # A whole new request keeps its meaning, whatever came before.
            return _after(first, intent.name, request)
        return _after(
            self._random.choice([first, self._pick(bot.intents[before].lines["e"]) or first]), name, second
        )

    def _story(self, bot: Bot, intent: Intent) -> Sample | None:
        is_gibberish = self._random.random() < 0.3
        piece = (
            Piece(self._pick(self._general["chat/gibberish"]), None)
            if is_gibberish
            else self._background(bot)
        )
        return Sample((Clause((piece,), (), (Stance.REPORTS, Stance.CHATS)),))

    def _framed(self, sample: Sample, bot: Bot | None, share: float = 1.0) -> Sample:
        """With a greeting, a story or thanks round it. Every kind gets them, so that length is no cue."""
        before: list[Piece] = []
        after: list[Piece] = []
        chance = self._random.random
        if chance() < 0.14 * share:
            before.append(Piece(self._framing("opening"), Role.BACKGROUND))
        if chance() < 0.16 * share:
            stories = self._random.choice([1] * 8 + [2, 2, 3])
            before += self._closed_pieces([self._background(bot) for _ in range(stories)])
        if chance() < 0.07 * share:
            after.append(self._background(bot))
        if chance() < 0.1 * share:
            after.append(Piece(self._framing("closing"), Role.BACKGROUND))
        clauses = list(sample.clauses)
        clauses[0] = replace(clauses[0], pieces=(*before, *clauses[0].pieces))
        if after:
            clauses[-1] = replace(clauses[-1], pieces=(*self._closed_pieces(clauses[-1].pieces), *after))
        return replace(sample, clauses=tuple(clauses))

    def _background(self, bot: Bot | None) -> Piece:
        if bot and bot.background and self._random.random() < 0.45:
            return self._random.choice(bot.background).pieces[0]
        return Piece(self._framing("story"), Role.BACKGROUND)

    def _short_request(self, intent: Intent) -> Line | None:
        lines = [*intent.lines["e"], *intent.lines["+"]] if intent.kind != "chat" else []
        return self._pick([line for line in lines if 2 <= len(line.text.split()) <= _SHORT])

    def _closed(self, text: str) -> str:
        return _ended(text, self._random.choice([".", ".", ".", ",", ",", ""]))

    def _closed_pieces(self, pieces: Sequence[Piece]) -> tuple[Piece, ...]:
        return (*pieces[:-1], replace(pieces[-1], text=self._closed(pieces[-1].text)))

    def _framing(self, section: str) -> str:
        return self._random.choice(self._general[f"framing/{section}"])

    def _pick(self, items: Sequence[Item]) -> Item | None:
        return self._random.choice(items) if items else None

    def _retyped(self, sample: Sample) -> Sample:
        def again(piece: Piece) -> Piece:
            return replace(
                piece, text=retyped(Lesson.plain(piece.text), self._random).text.strip() or piece.text
            )

        clauses = (replace(clause, pieces=tuple(map(again, clause.pieces))) for clause in sample.clauses)
        return replace(sample, clauses=tuple(clauses))


def _stances(intent: Intent) -> tuple[Stance, ...]:
    return () if intent.is_catch_all else _STANCE_OF_KIND.get(intent.kind, ())


def _after(first: Line, intent: str, second: Line) -> Sample:
    """Two turns as one text, as `Message.after` reads them."""
    clauses = Clause((Piece(_ended(first.text, "."), None),)), Clause((Piece(second.text, None),), (intent,))
    return Sample(clauses, has_true_clauses=False)


def _ended(text: str, mark: str) -> str:
    return text + mark if text[-1].isalnum() else text
