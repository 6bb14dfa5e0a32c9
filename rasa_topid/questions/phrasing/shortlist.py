"""What an intent's name and the words of its examples say for each description, before any is encoded.

The scores are on the scale of a sentence cosine, to which they are added.
"""

from collections import Counter

from rasa_topid import english, lexicon
from rasa_topid.questions.phrasing import rules
from rasa_topid.questions.phrasing.description import Description, spaced
from rasa_topid.questions.phrasing.idioms import stands_alone
from rasa_topid.questions.phrasing.name_grammar import name_descriptions
from rasa_topid.questions.phrasing.names import Name
from rasa_topid.questions.phrasing.usage import IntentUsage
from rasa_topid.questions.question import MAX_LABEL

_LENGTH = 8
_CENTRAL_SHARE = 0.4
_MAKING = english.words("set create make")


class Shortlist:
    def __init__(self, name: Name, usage: IntentUsage) -> None:
        self._name = name
        self._usage = usage
        self._name_stems = _content_stems(" ".join(name.words))
        found = [
            {one for clause in example for one in rules.descriptions(clause, usage)}
            for example in usage.examples
        ]
        self._named = name_descriptions(name, usage)
        self._votes = Counter(one for example in found for one in example)
        self._moods = Counter(kind for example in found for kind in {one.kind for one in example})

    def best(self) -> list[tuple[Description, float]]:
        """The descriptions worth encoding, each with its score."""
        scores = {one: self._from_examples(one) for one in self._votes if not self._is_detail(one)}
        scores |= {one: self._from_name(one) for one in self._named}
        fitting = [
            (one, score + self._support(one)) for one, score in scores.items() if len(one.text) <= MAX_LABEL
        ]
        return sorted(fitting, key=lambda entry: (-entry[1], entry[0].text, entry[0].kind))[:_LENGTH]

    def _support(self, one: Description) -> float:
        """How many of the examples have its words, and give it whole."""
        shares = [min(self._usage.share(stem) / _CENTRAL_SHARE, 1) for stem in _content_stems(one.text)] or [
            1
        ]
        return 0.1 * sum(shares) / len(shares) + 0.02 * min(self._votes[one], 3)

    def _from_name(self, one: Description) -> float:
        usage, stems = self._usage, _content_stems(one.text)
        is_jargon = any(
            usage.bot.count(stem) < 2 and not usage.count(stem) for stem in stems & self._name_stems
        )
        is_one_word = (
            len(stems) == 1 and self._name.words[0] not in english.CLOSED_CLASSES and not stands_alone(one)
        )
        score = (0.4 if self._name.complete else 0.2) - 0.08 * is_jargon - 0.18 * is_one_word
        if not one.verb:
            return score
        head = one.head.lower()
        is_bare = not (lexicon.readings(head) or one.determiner or one.plural)
        is_unsaid = head not in ("", "something") and not any(map(usage.count, _content_stems(head)))
        return score + 0.04 - 0.12 * is_bare - 0.1 * is_unsaid - 0.25 * self._is_outvoted(one)

    def _is_outvoted(self, action: Description) -> bool:
        """In `reminder_update`, "update" may be a developer's word for what customers call "set"."""
        rivals = sum(
            times for one, times in self._votes.items() if one.verb in _MAKING and one.head == action.head
        )
        return action.verb == "update" and not self._usage.count("update") and rivals > 1

    def _from_examples(self, one: Description) -> float:
        stems, named = _content_stems(one.text), self._name_stems
        covered = len(stems & named) / len(named) if named else 0
        rare = sum(self._usage.share(stem) < 0.3 for stem in stems - named)
        is_padded = bool(one.head and one.tail) and one.head != "something"
        is_narrower = self._name.complete and len(named) > 1 and bool(_content_stems(one.modifier) - named)
        score = 0.15 * covered - 0.05 * rare - 0.1 * (len(stems) == 1) - 0.04 * is_padded - 0.07 * is_narrower
        if one.kind == "topic":
            return score - 0.1 * (self._name.complete and not covered)
        things = {
            lexicon.stem(other.head.lower()) for other in self._named if other.verb and other.determiner
        }
        if self._name.complete and things and one.head and lexicon.stem(one.head.lower()) not in things:
            score -= 0.1
        makes_the_named_thing = one.verb in _MAKING and named == _content_stems(one.head)
        mood = min(self._moods[one.kind] / len(self._usage.examples), 0.7)
        return score + 0.25 * mood - 0.05 + 0.06 * makes_the_named_thing

    def _is_detail(self, one: Description) -> bool:
        """A thing that a few examples mention, and the name does not: "a bus", for directions."""
        stems = _content_stems(spaced(one.modifier, one.head)) - {"something"}
        is_central = any(
            stem in self._name_stems or self._usage.share(stem) >= _CENTRAL_SHARE for stem in stems
        )
        return one.kind == "topic" and bool(stems) and not is_central


def _content_stems(text: str) -> set[str]:
    words = (
        part for word in english.unspelt(text) for half in word.split("-") for part in english.spelt_out(half)
    )
    return {lexicon.stem(word) for word in words if word not in english.CLOSED_CLASSES}
