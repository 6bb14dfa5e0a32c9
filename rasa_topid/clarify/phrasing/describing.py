"""The few descriptions that are truest of each intent and least true of its neighbours."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rasa_topid.clarify.examples import Example
from rasa_topid.clarify.phrasing import english, hypernyms, lexicon, names, rules
from rasa_topid.clarify.phrasing.description import Description, spaced
from rasa_topid.clarify.phrasing.idioms import stands_alone, with_usual_verb
from rasa_topid.clarify.phrasing.name_grammar import customary, name_descriptions
from rasa_topid.clarify.phrasing.sentence import Clause, split_clauses
from rasa_topid.clarify.phrasing.templates import typical_phrases
from rasa_topid.clarify.phrasing.usage import IntentUsage, Usage
from rasa_topid.clarify.question import MAX_LABEL
from rasa_topid.encoder import Encoder
from rasa_topid.open_intents.model import OpenIntentModel

_EXAMPLES_READ = 40
_LONGEST_EXAMPLE = 300
_SHORTLIST = 8
_CENTRAL_SHARE = 0.4
_TURNED_BACK = {"your": "my", "my": "your", "you": "I", "I": "you", "me": "you", "am": "are", "we": "you"}
_MAKING = english.words("set create make")
_KEPT = 3
_SLACK = 0.05
"""How far below an intent's best description another may score and still be kept."""
_LEAST_LIKENESS = 0.3
"""A description further than this from its intent's examples gives way to a quoted phrase."""


@dataclass(frozen=True)
class Described:
    """An intent's descriptions, best first."""

    descriptions: list[Description]
    merits: list[float]
    centre: np.ndarray
    """The mean meaning of its examples."""


def describe(
    examples: Sequence[Example], encoder: Encoder, open_intents: OpenIntentModel, *, is_english: bool
) -> dict[str, Described]:
    """Describe every intent. No two intents share a label."""
    samples = _sample(examples)
    centres, parsed = {}, {}
    for intent, sample in samples.items():
        encodings = [encoder.encode(example.text[:_LONGEST_EXAMPLE]) for example in sample]
        total = np.sum([encoding.sentence for encoding in encodings], axis=0)
        centres[intent] = total / np.linalg.norm(total)
        parsed[intent] = [
            split_clauses(open_intents.read(encoding).words, example.entities) if is_english else []
            for example, encoding in zip(sample, encodings, strict=True)
        ]
    scored = _generate(parsed, centres, encoder) if is_english else []
    kept: dict[str, list[tuple[float, Description]]] = {intent: [] for intent in samples}
    taken: set[str] = set()
    for merit, intent, description in sorted(scored, key=lambda entry: -entry[0]):
        own = kept[intent]
        if (
            len(own) < _KEPT
            and merit >= (own[0][0] if own else merit) - _SLACK
            and _key(description) not in taken
        ):
            own.append((merit, _with_hypernyms(description)))
            taken.add(_key(description))
    for intent, phrases in typical_phrases(samples, [name for name in kept if not kept[name]]).items():
        spare = (f"{phrases[0][: MAX_LABEL - 6]} ({number})" for number in range(2, len(samples) + 2))
        options = (Description("phrase", tail=phrase) for phrase in (*phrases, *spare))
        kept[intent].append((0, next(option for option in options if _key(option) not in taken)))
        taken.add(_key(kept[intent][0][1]))
    return {
        intent: Described([entry[1] for entry in own], [entry[0] for entry in own], centres[intent])
        for intent, own in kept.items()
    }


def _key(description: Description) -> str:
    """The same for labels that a customer could not tell apart."""
    words = description.label.casefold().split()
    return " ".join(lexicon.stem(word) for word in words if word not in english.ARTICLES | {"your"})


def _sample(examples: Sequence[Example]) -> dict[str, list[Example]]:
    groups: dict[str, list[Example]] = {}
    for example in sorted(set(examples), key=lambda example: (example.intent, example.text)):
        groups.setdefault(example.intent, []).append(example)
    return {
        intent: random.Random(0).sample(group, min(len(group), _EXAMPLES_READ))
        for intent, group in groups.items()
    }


def _generate(
    parsed: Mapping[str, list[list[Clause]]], centres: Mapping[str, np.ndarray], encoder: Encoder
) -> list[tuple[float, str, Description]]:
    bot = Usage([example for examples in parsed.values() for example in examples])
    prefixes = names.shared_prefixes(parsed)
    matrix = np.array(list(centres.values()))
    scored = []
    for position, (intent, examples) in enumerate(parsed.items()):
        usage = IntentUsage(examples, bot)
        name = names.read_name(intent, usage, prefixes)
        usage.named = name.stems
        if description := customary(intent, name):
            scored.append((1.0, intent, description))
            continue
        for description, evidence in _shortlist(name, usage):
            likeness = matrix @ encoder.encode(_as_typed(description)).sentence
            own = float(likeness[position])
            lead = own - float(np.delete(likeness, position).max(initial=0))
            if own >= _LEAST_LIKENESS:
                merit = 0.6 * own + 0.8 * min(lead, 0.08) + evidence
                scored.append((merit, intent, with_usual_verb(description, usage, is_lookup=name.is_lookup)))
    return scored


def _as_typed(description: Description) -> str:
    """The description turned back round, to be compared with what customers type."""
    return " ".join(_TURNED_BACK.get(word, word) for word in description.text.split())


def _shortlist(name: names.Name, usage: IntentUsage) -> list[tuple[Description, float]]:
    """The descriptions worth encoding, each with what the name and the examples' words say for it."""
    found = [
        {d for clause in example for d in rules.descriptions(clause, usage)} for example in usage.examples
    ]
    votes = Counter(description for example in found for description in example)
    moods = Counter(kind for example in found for kind in {description.kind for description in example})
    named = set(name_descriptions(name, usage))
    name_stems = _content_stems(" ".join(name.words))

    def is_outvoted(action: Description) -> bool:
        """In `reminder_update`, "update" may be a developer's word for what customers call "set"."""
        rivals = sum(times for one, times in votes.items() if one.verb in _MAKING and one.head == action.head)
        return action.verb == "update" and not usage.count("update") and rivals > 1

    def evidence(description: Description) -> float:
        stems = _content_stems(description.text)
        support = [min(usage.share(stem) / 0.4, 1) for stem in stems] or [1]
        covered = len(stems & name_stems) / len(name_stems) if name_stems else 0
        score = 0.15 * covered + 0.1 * sum(support) / len(support) + 0.02 * min(votes[description], 3)
        if description in named:
            # An idiom's words are not the name's, but it stands for all of them.
            score += 0.15 * (1 - covered) - 0.25 * is_outvoted(description)
            score -= 0.08 * any(
                usage.bot.count(stem) < 2 and not usage.count(stem) for stem in stems & name_stems
            )
            return (
                score
                + (0.25 if name.complete else 0.05)
                - 0.18
                * (
                    len(stems) == 1
                    and name.words[0] not in english.CLOSED_CLASSES
                    and not stands_alone(description)
                )
            )
        score -= 0.05 * sum(usage.share(stem) < 0.3 for stem in stems - name_stems)
        if description.verb in _MAKING and name_stems == _content_stems(description.head):
            score += 0.06
        if description.kind != "topic":
            score += 0.25 * min(moods[description.kind] / len(found), 0.7) - 0.05
        is_padded = bool(description.head and description.tail) and description.head != "something"
        is_aside = description.kind == "topic" and name.complete and not covered
        return score - 0.1 * (len(stems) == 1) - 0.04 * is_padded - 0.1 * is_aside

    def is_usable(description: Description) -> bool:
        # A thing that a few examples mention, and the name does not, is a detail: "a bus", for directions.
        stems = _content_stems(spaced(description.modifier, description.head)) - {"something"}
        is_central = any(stem in name_stems or usage.share(stem) >= _CENTRAL_SHARE for stem in stems)
        is_detail = description.kind == "topic" and bool(stems) and not is_central
        return len(description.text) <= MAX_LABEL and (description in named or not is_detail)

    usable = filter(is_usable, named | set(votes))
    weighed = [(description, evidence(description)) for description in usable]
    return sorted(weighed, key=lambda entry: (-entry[1], entry[0].text, entry[0].kind))[:_SHORTLIST]


def _content_stems(text: str) -> set[str]:
    words = (
        part for word in english.unspelt(text) for half in word.split("-") for part in english.spelt_out(half)
    )
    return {lexicon.stem(word) for word in words if word not in english.CLOSED_CLASSES}


def _with_hypernyms(description: Description) -> Description:
    return replace(
        description,
        role=_role(description.tail) if description.kind == "action" else "",
        verb_hypernyms=hypernyms.of(description.verb, "verb"),
        modifier_hypernyms=hypernyms.of(description.modifier.lower(), "noun"),
    )


def _role(tail: str) -> str:
    preposition, *words = tail.split() or [""]
    head = lexicon.readings(words[-1]).get("NOUN", "") if words else ""
    if preposition in ("before", "after", "during") or (
        preposition in ("at", "in", "on") and head in english.TIME_NOUNS
    ):
        return "When"
    if preposition in ("by", "via", "using", "through", "with"):
        return "How"
    if preposition == "to" and "person" in hypernyms.of(head, "noun").split():
        return "To whom"
    return "Where" if preposition in ("at", "in", "on", "to", "into") else ""
