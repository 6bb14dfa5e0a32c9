"""The few descriptions that are truest of each intent and least true of its neighbours."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rasa_topid.encoder import Encoder
from rasa_topid.intents.examples import Example
from rasa_topid.open_intents.model import OpenIntentModel
from rasa_topid import english, lexicon
from rasa_topid.questions.phrasing import hypernyms, names
from rasa_topid.questions.phrasing.description import Description
from rasa_topid.questions.phrasing.idioms import with_usual_verb
from rasa_topid.questions.phrasing.name_grammar import customary
from rasa_topid.questions.phrasing.sentence import Clause, split_clauses
from rasa_topid.questions.phrasing.shortlist import Shortlist
from rasa_topid.questions.phrasing.templates import typical_phrases
from rasa_topid.questions.phrasing.usage import IntentUsage, Usage
from rasa_topid.questions.question import MAX_LABEL

_EXAMPLES_READ = 3000
_READ_PER_INTENT = (12, 40)
"""The fewest and the most. The rules learn little from more."""
_LONGEST_EXAMPLE = 300

_TURNED_BACK = {"your": "my", "my": "your", "you": "I", "I": "you", "me": "you", "am": "are", "we": "you"}

_KEPT = 3
_SLACK = 0.03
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
        encodings = list(encoder.encode_all(example.text[:_LONGEST_EXAMPLE] for example in sample))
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
            own.append((merit, _ready_to_combine(description)))
            taken.add(_key(description))
    undescribed = [intent for intent in kept if not kept[intent]]
    for intent, phrases in typical_phrases(samples, undescribed, names=_possible_names(parsed)).items():
        spare = (f"{phrases[0][: MAX_LABEL - 6]} ({number})" for number in range(2, len(samples) + 2))
        options = (Description("phrase", tail=phrase) for phrase in (*phrases, *spare))
        kept[intent].append((0, next(option for option in options if _key(option) not in taken)))
        taken.add(_key(kept[intent][0][1]))
    return {
        intent: Described([entry[1] for entry in own], [entry[0] for entry in own], centres[intent])
        for intent, own in kept.items()
    }


def _possible_names(parsed: Mapping[str, list[list[Clause]]]) -> set[str]:
    tokens = (
        token for examples in parsed.values() for example in examples for part in example for token in part
    )
    return {
        token.word
        for token in tokens
        if token.particular or (token.typed and not lexicon.readings(token.word))
    }


def _key(description: Description) -> str:
    """The same for labels that a customer could not tell apart."""
    words = description.label.casefold().split()
    return " ".join(lexicon.stem(word) for word in words if word not in english.ARTICLES | {"your"})


def _sample(examples: Sequence[Example]) -> dict[str, list[Example]]:
    groups: dict[str, list[Example]] = {}
    for example in sorted(set(examples), key=lambda example: (example.intent, example.text)):
        groups.setdefault(example.intent, []).append(example)
    quota = int(np.clip(_EXAMPLES_READ // max(len(groups), 1), *_READ_PER_INTENT))
    return {
        intent: random.Random(0).sample(group, min(len(group), quota)) for intent, group in groups.items()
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
        for description, evidence in Shortlist(name, usage).best():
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


def _ready_to_combine(description: Description) -> Description:
    return replace(
        description,
        gerund=lexicon.inflect(verb, "VBG") if (verb := description.verb or description.usual_verb) else "",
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
