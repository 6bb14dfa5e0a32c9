"""The structure of a reply: which options it names or rules out, once any self-correction is applied."""

from collections.abc import Sequence
from dataclasses import dataclass

from rasa_topid.clarify.phrasing.english import CLOSED_CLASSES, PREPOSITIONS
from rasa_topid.clarify.question import Question
from rasa_topid.clarify.reply_cues import ORDINALS, PAUSE, WORD, Cue
from rasa_topid.clarify.reply_words import is_content, split_words, stem, telling_words

_IDLE = ("filler", PAUSE)
_BOUNDARIES = (PAUSE, "joining", "negation", "correction")
_OPENINGS = ("yes", "no", "neither", "cancel")
_AFTER_AN_OPENING = ("i", "id", "im", "its", "it", "the", "my")
_AFTER_AN_ORDINAL = ("one", "option", "choice")
_NEGATIVE = {"not", "isnt", "wasnt", "arent", "werent"}


@dataclass(frozen=True)
class _Part:
    cues: Sequence[Cue]
    after: str
    """The kind of the boundary before it."""
    option: int | None
    """The position of the option that it points to, and says nothing besides."""


class Outline:
    def __init__(self, text: str, cues: Sequence[Cue], question: Question) -> None:
        self._text = text
        self._labels = [set(split_words(option.label)) for option in question.options]
        self._telling = [set(map(stem, words)) for words in telling_words(question.options)]
        self._echoes = set(map(stem, split_words(question.text))).difference(*self._telling)
        self._cues = self._last_word(cues)
        self._parts = self._split(self._cues)
        pointing = [part for part in self._parts if part.option is not None]
        self.is_out_of_range = any((part.option or 0) >= len(self._labels) for part in pointing)
        negated = [part for part in pointing if self._rules_out(part)]
        self.excluded = {part.option for part in negated}
        self._rest = [cue for part in self._parts if part not in negated for cue in part.cues]
        naming = [part for part in pointing if part not in negated]
        # "Checking, but first savings."
        naming.sort(key=lambda part: not (self._substance(part.cues) and "first" in _kinds(part.cues)))
        others = [part for part in self._parts if part.option is None and self._substance(part.cues)]
        # "The first, $77" is a choice. In "transfer, I want to cancel it" the rest may change the meaning.
        is_plain = (
            not others or len(naming) > 1 or any(self._ordinal(part.cues) is not None for part in naming)
        )
        positions = (part.option for part in naming if is_plain and not self.is_out_of_range)
        self.named = [position for position in dict.fromkeys(positions) if position is not None]

    def says(self, kind: str) -> bool:
        """Whether the reply has such a cue, and nothing of substance besides the options."""
        is_plain = all(part.option is not None or not self._substance(part.cues) for part in self._parts)
        cues = [cue for cue in self._cues if cue.kind == kind]
        if kind == "both" and (self.wants_only_one or len(self.named) > 1):
            return False
        if kind == "both":
            # "All alarms" names one option.
            cues = [cue for part in self._parts if part.option is None for cue in part.cues if cue in cues]
        if kind == "unsure" and self.has_words:
            cues = [cue for cue in cues if len(cue.words) > 1]
        return is_plain and bool(cues)

    @property
    def has_words(self) -> bool:
        return any(cue.kind == WORD for cue in self._rest)

    @property
    def is_only_cues(self) -> bool:
        """Whether it is a bare "yes please" or "1": no other word, question mark or second thought."""
        is_asking = "?" in self._text or self._text.lower().startswith(("is ", "are "))
        return not self.has_words and not is_asking and not _kinds(self._cues) & {"correction", "unsure"}

    @property
    def has_own_words(self) -> bool:
        return bool(self._substance(self._rest))

    @property
    def is_undecided(self) -> bool:
        """Whether it points two ways without saying how: "savings or checking?", "the first two"."""
        words = [word for cue in self._cues for word in cue.words]
        ordinals = {cue.kind for cue in self._cues if cue.kind in ORDINALS}
        said = {stem(cue.words[0]) for cue in self._substance(self._cues)}
        touched = sum(bool(said & telling) for telling in self._telling)
        is_plain = said <= set().union(*self._telling) and not any(
            cue.kind == "negation" for cue in self._cues
        )
        is_unjoined = (
            any(len(_kinds(part.cues) & set(ORDINALS)) > 1 for part in self._parts) or not self.named
        )
        is_both_of_many = (
            "both" in words and len(self._labels) - len(self.excluded) > 2 and len(self.named) < 2
        )
        is_two_ways = is_plain and ("or" in words or is_unjoined) and len(ordinals) + touched > 1
        return is_two_ways or (is_both_of_many and self.says("both"))

    @property
    def afterthought(self) -> str:
        """ "no" or "cancel", if the reply names an option and then takes it back: "savings, no thanks"."""
        telling = set().union(*self._telling)
        pointers = [
            at
            for at, cue in enumerate(self._cues)
            if cue.kind in ORDINALS or (cue.kind == WORD and stem(cue.words[0]) in telling)
        ]
        if not pointers:
            return ""
        before, after = self._cues[: pointers[0]], self._cues[pointers[-1] + 1 :]
        if self._substance(after) or "other" in _kinds(after):
            return ""
        is_no = _kinds(after) & {"no", "negation"} or any(cue.words[0] == "isnt" for cue in after)
        is_no = is_no or [cue.words for cue in before] == [("no",)]
        return "cancel" if "cancel" in _kinds(after) else "no" if is_no else ""

    @property
    def wants_only_one(self) -> bool:
        """ "Not both." """
        kinds = {cue.kind for cue in self._cues}
        return "both" in kinds and not kinds.isdisjoint(("negation", "no")) and not self.excluded

    @property
    def adds_the_rest(self) -> bool:
        """ "Checking, then the other one." """
        return any(
            part.after == "joining" and any(cue.kind == "other" for cue in part.cues) for part in self._parts
        )

    @property
    def opening(self) -> str:
        """The kind of a leading "yes,", "no,", "neither," or "never mind,"."""
        return self._cues[0].kind if self._opening_length() else ""

    @property
    def own_words(self) -> str:
        """The text to be read for its meaning: no opening, and nothing that was ruled out or taken back."""
        cues = self._rest if self.excluded else self._cues[self._opening_length() :]
        if self.excluded:
            return " ".join(self._text[cue.start : cue.end] for cue in cues)
        start = next((cue.start for cue in cues if cue.kind != PAUSE), 0)
        return self._text[start:]

    def adds_nothing_to(self, original: str) -> bool:
        """Whether it only says again what left us unsure: "an account", after "open an account"."""
        words = [cue.words[0] for cue in self._rest if cue.kind == WORD]
        said = {stem(word) for word in words if is_content(word)}
        is_asking = any(CLOSED_CLASSES.get(word) == "W" for word in set(words) - set(split_words(original)))
        return bool(said) and said <= self._echoes | set(map(stem, split_words(original))) and not is_asking

    def halves(self) -> list[str]:
        """The two sides of an "and", if it has exactly two."""
        parts = [part for part in self._parts if self._substance(part.cues)]
        if len(parts) != 2 or parts[1].after != "joining":
            return []
        return [self._text[part.cues[0].start : part.cues[-1].end] for part in parts]

    def _opening_length(self) -> int:
        if len(self._cues) < 2 or self._cues[0].kind not in _OPENINGS:
            return 0
        first, following = self._cues[:2]
        is_set_off = following.kind in (*_BOUNDARIES, *_OPENINGS) or following.words[0] in (
            "please",
            "thanks",
        )
        # "Cancel my card" and "nothing arrived" have no opening. "No I meant..." has.
        runs_on = first.kind != "cancel" and following.words[0] in _AFTER_AN_OPENING
        return int(is_set_off or runs_on or (first.kind == "yes" and len(first.words) == 1))

    def _last_word(self, cues: Sequence[Cue]) -> Sequence[Cue]:
        """What follows the last self-correction: "savings, no wait, checking"."""
        for at in range(len(cues) - 2, 0, -1):
            before, after = cues[:at], cues[at + 1 :]
            if cues[at].kind not in ("correction", "no") or all(
                cue.kind in (*_IDLE, "correction") for cue in after
            ):
                continue
            points = any(part.option is not None for part in self._split(before))
            is_set_off = before[-1].kind == PAUSE and (
                cues[at].kind == "correction" or after[0].kind == PAUSE
            )
            if cues[at].kind == "no" and not is_set_off:
                points = points and self._split(after)[0].option is not None
            is_taken_back = self._substance(before) or any(cue.kind in ("yes", "both") for cue in before)
            if points or (is_set_off and is_taken_back):
                return after
        return cues

    def _split(self, cues: Sequence[Cue]) -> list[_Part]:
        groups: list[tuple[str, list[Cue]]] = [("", [])]
        for cue in cues:
            if cue.kind not in _BOUNDARIES:
                groups[-1][1].append(cue)
            elif groups[-1][1] or cue.kind != PAUSE:
                groups.append((cue.kind, []))
        return [_Part(group, after, self._option(group)) for after, group in groups if group] or [
            _Part((), "", None)
        ]

    def _option(self, cues: Sequence[Cue]) -> int | None:
        if (position := self._ordinal(cues)) is not None:
            return position
        telling = set().union(*self._telling)
        said = {stem(cue.words[0]) for cue in self._substance(cues)}
        said |= {cue.words[0] for cue in cues if cue.kind == WORD and cue.words[0] in telling}
        fitting = [position for position, words in enumerate(self._telling) if said and said <= words]
        if len(fitting) != 1:
            return None
        # "When do I pay" is no request to pay.
        opening = cues[0].words[0]
        return (
            None
            if CLOSED_CLASSES.get(opening) == "W" and opening not in self._labels[fitting[0]]
            else fitting[0]
        )

    def _ordinal(self, cues: Sequence[Cue]) -> int | None:
        """The option that an ordinal points to. In "table for two" and "last month", none does."""
        for at, cue in enumerate(cues):
            if cue.kind not in ORDINALS:
                continue
            before = cues[at - 1].words[-1] if at else ""
            following = cues[at + 1].words[0] if at + 1 < len(cues) else ""
            is_alone = not self._substance(cues) and before not in ("a", "for", "at")
            leads = not self._substance(cues[:at]) and before == "the" and following in PREPOSITIONS
            if is_alone or leads or (following in _AFTER_AN_ORDINAL and before in ("the", "")):
                count = len(self._labels)
                places = {"last": count - 1, "middle": 1 if count == 3 else count}
                return places.get(cue.kind, ORDINALS.index(cue.kind))
        return None

    def _rules_out(self, part: _Part) -> bool:
        """ "Not working" chooses "Card that isn't working". "Not the card" rules it out."""
        is_negated = part.after == "negation" or (part.cues[0].kind == "neither" and len(part.cues) > 1)
        if not is_negated or part.option is None or part.option >= len(self._labels):
            return False
        return part.cues[0].kind != WORD or not self._labels[part.option] & _NEGATIVE

    def _substance(self, cues: Sequence[Cue]) -> list[Cue]:
        """The words that are neither cues, grammar, nor an echo of what all the options share."""
        return [
            cue
            for cue in cues
            if cue.kind == WORD
            and is_content(cue.words[0])
            and stem(cue.words[0]) not in self._echoes
            and cue.words[0] not in _NEGATIVE
        ]


def _kinds(cues: Sequence[Cue]) -> set[str]:
    return {cue.kind for cue in cues}
