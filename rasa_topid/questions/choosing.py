"""Chooses each intent's best descriptions and its typical examples, at training time."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rasa_topid import english, lexicon
from rasa_topid.encoder import tidy, unit
from rasa_topid.heads import Safety
from rasa_topid.intents.examples import Example, name_as_text
from rasa_topid.languages import ENGLISH, Languages
from rasa_topid.message import Analyser
from rasa_topid.questions.describing import Draft, as_written, drafts, is_keywords
from rasa_topid.questions.description import Description
from rasa_topid.questions.profile import Profile
from rasa_topid.questions.proofreading import faults, is_plain, missing_articles, proofread
from rasa_topid.questions.question import MAX_LABEL
from rasa_topid.questions.sentence import Sentence
from rasa_topid.questions.vocabulary import IntentWords, Vocabulary, keys_of, words_of

# Each step costs more than the one before, so each looks at fewer of an intent's examples.
_COUNTED = 60
_FEWEST_READ, _MOST_READ = 4, 9
_ENCODED = 4
_KEPT = 3
_LONGEST_EXAMPLE = 180
_MOST_CRISIS = 0.7
"""No button says "I want to die"."""

# A description's merit is its coverage of the intent's keywords, from 0 to 1, plus and minus these.
# `python -m benchmarks.questions_labels` compares the outcome with the written bots' ideal titles.
_PER_RARE_WORD = 0.1
_PER_WORD = 0.025
_FOR_LENGTH = 0.55
"""The most that those two cost together, so that a long example still beats a part of it."""
_PER_FAULT = 0.9
_PER_DETAIL = 0.5
_PER_MISSING_ARTICLE = 0.15
_PER_PRONOUN = 0.15
_FOR_ONE_WORD = 0.1
_FOR_A_STUMP = 0.3
"""One word is all that a cut has left, and the intent's name does not have it."""
_FOR_CUT = {"": 0.0, "detail": 0.05, "value": 0.25, "phrase": 0.2, "most": 1.1}
_FOR_OVERFLOW = 0.15
_FOR_KEYWORDS = 0.2
_PER_JARGON = 0.1
_FOR_SURE_GRAMMAR = 0.15
_FOR_LIKENESS = 1.0
"""Times the cosine with the intent's examples."""
_FOR_MISLEADING = 2.0
"""Times how much nearer it is to another intent than to its own."""
_GOOD = 0.7
"""A merit that further examples would seldom beat."""
_SLACK = 0.12
"""How far below the best another description may be, for the paper's score to choose between them."""
_LEAST_COVERAGE = 0.3
"""Below this, a label says too little of what the other examples say."""

_NOT_PLAIN = re.compile(r"[\d@<>*_`~{}\[\]|#=\\\"\n]|://|\w\.\w\w")


@dataclass(frozen=True)
class _Candidate:
    description: Description
    merit: float
    weakness: str = ""


@dataclass
class _Shortlist:
    """What one intent's examples in one language offer."""

    intent: str
    language: str
    candidates: list[_Candidate]
    examples: list[str]
    centre: np.ndarray


def choose_descriptions(
    examples: Sequence[Example], analyser: Analyser, languages: Languages
) -> tuple[list[Profile], np.ndarray, dict[str, np.ndarray]]:
    """A profile for each intent and language, the mean meaning of each, and the meanings of their labels.

    No two intents share a label.
    """
    by_intent = defaultdict(list)
    for example in examples:
        by_intent[example.intent].append(example)
    counted = {intent: own[:: len(own) // _COUNTED + 1] for intent, own in by_intent.items()}
    vocabulary = Vocabulary(counted)
    shortlists = [
        _shortlist(own, language, vocabulary.intents[intent], analyser)
        for intent in counted
        for language, own in _by_language(counted[intent], languages).items()
    ]
    centres = np.array([one.centre for one in shortlists], np.float32)
    labels = dict.fromkeys(candidate.description.label for one in shortlists for candidate in one.candidates)
    vectors = {message.text: message.whole.vector for message in analyser.analyse_all(labels)}
    _weigh_meanings(shortlists, centres, vectors)
    kept = _share_out(shortlists)
    profiles = [
        Profile(
            one.intent,
            one.language,
            descriptions=tuple(candidate.description for candidate in own),
            merits=tuple(candidate.merit for candidate in own),
            weakness=own[0].weakness,
            examples=tuple(one.examples),
            size=len(by_intent[one.intent]),
        )
        for one, own in zip(shortlists, kept, strict=True)
    ]
    return profiles, centres, vectors


def _by_language(examples: Sequence[Example], languages: Languages) -> Mapping[str, list[Example]]:
    """English first, and then the commonest."""
    groups = defaultdict(list)
    for example in examples:
        groups[languages.of_example(example)].append(example)
    return dict(sorted(groups.items(), key=lambda group: (group[0] != ENGLISH, -len(group[1]))))


def _shortlist(
    examples: Sequence[Example], language: str, words: IntentWords, analyser: Analyser
) -> _Shortlist:
    """Reads the most promising examples, and more only while they give no good label."""
    vectors: list[np.ndarray] = []
    found: list[_Candidate] = []
    wholes: list[_Candidate] = []
    for example in sorted(examples, key=lambda example: -_promise(example, words, language))[:_MOST_READ]:
        message = analyser.analyse(example.text[: 2 * _LONGEST_EXAMPLE])
        vectors.append(message.whole.vector)
        if len(example.text) > _LONGEST_EXAMPLE or message.safety_chances[Safety.CRISIS] > _MOST_CRISIS:
            continue
        if language == ENGLISH:
            sentence = proofread(example, message, words)
            judged = [_judge(draft, words) for draft in drafts(sentence, words)]
            whole = _judge(Draft(Description(as_written(sentence)), sentence), words)
        else:
            judged = [whole := _quote(example, words)]
        found = _ranked([*found, *(_on_a_button(one) for one in judged if one)])
        wholes = _ranked([*wholes, whole])
        if len(vectors) >= _FEWEST_READ and wholes and found[0].merit >= _GOOD and not found[0].weakness:
            break
    # One spare is always kept, in case another intent has the better claim to the first.
    close = found[:2] + [one for one in found[2:_ENCODED] if one.merit >= found[0].merit - 2 * _SLACK]
    typical = [one.description.label for one in wholes[:_FEWEST_READ]]
    return _Shortlist(examples[0].intent, language, close, typical, unit(np.mean(vectors, axis=0)))


def _promise(example: Example, words: IntentWords, language: str) -> float:
    """A quick guess at the merit of the example's best description."""
    keys, spelt = keys_of(example.text), words_of(example.text.lower())
    doubtful = sum(
        not lexicon.is_word(english.spelt_out(word)[0]) and words.bot.uses(word) < 2 for word in spelt
    )
    cost = _PER_WORD * len(spelt) / 2 + _PER_RARE_WORD * (words.rare(keys) + len(example.entities))
    return words.coverage(keys) - cost - _PER_FAULT * doubtful * (language == ENGLISH) / 3


def _judge(draft: Draft, words: IntentWords) -> _Candidate | None:
    """The draft with its merit, unless it must never be shown."""
    sentence, description = draft.sentence, draft.description
    keys = keys_of(sentence.text)
    is_too_little = draft.cut == "most" and len(keys) < 2
    if not keys or is_too_little or not _can_be_shown(sentence, words):
        return None
    problems = faults(sentence, words)
    unsaid_articles = len(list(missing_articles(sentence)))
    details = [token.text for token in sentence.tokens if token.is_detail]
    merit = (
        words.coverage(keys)
        + _FOR_SURE_GRAMMAR * (description.kind != "quote" and not unsaid_articles)
        - _FOR_KEYWORDS * is_keywords(sentence, words)
        - _PER_JARGON * sum(not token.is_known and token.text.islower() for token in sentence.tokens)
        - _FOR_CUT[draft.cut]
        - _FOR_ONE_WORD * (len(keys) == 1)
        - _FOR_A_STUMP * (len(keys) == 1 and bool(draft.cut) and not keys <= words.named)
        - min(
            _PER_RARE_WORD * words.rare(keys & words.counts.keys()) + _PER_WORD * len(sentence), _FOR_LENGTH
        )
        - _PER_FAULT * len(problems)
        - _PER_DETAIL * bool(details)
        - _PER_MISSING_ARTICLE * unsaid_articles
        - _PER_PRONOUN * sum(token.lower in english.POINTERS for token in sentence.tokens)
    )
    if details:
        problems.append(f"one example's value, '{' '.join(details)}'")
    if draft.cut == "most":
        problems.append("only part of an example")
    if problems or unsaid_articles:
        description = Description(description.label)
    if words.coverage(keys) < _LEAST_COVERAGE:
        problems.append("few of the words that the intent's examples share")
    return _Candidate(description, merit, f"It has {problems[0]}." if problems else "")


def _can_be_shown(sentence: Sentence, words: IntentWords) -> bool:
    """No name or number of one request is ever shown, nor a strange word that only one example has."""
    return is_plain(sentence) and not any(
        token.is_private
        or not (token.is_known or words.bot.uses(token.text) > 1 or token.lower in words.name)
        for token in sentence.tokens
    )


def _quote(example: Example, words: IntentWords) -> _Candidate | None:
    """An example in a language whose grammar we do not know, with a gap for each value."""
    text = tidy(example.text)
    for entity in sorted(example.entities, key=lambda entity: -entity.start):
        text = f"{text[: entity.start]}…{text[entity.end :]}"
    text = " ".join(text.split()).rstrip(".!।。")
    if _NOT_PLAIN.search(text) or not (keys := keys_of(text)):
        return None
    merit = words.coverage(keys) - _PER_RARE_WORD * words.rare(keys) - _PER_WORD * len(text) / 5
    weakness = "It has a gap where a value stood." * bool(example.entities)
    return _Candidate(Description(text[0].upper() + text[1:]), merit - _PER_DETAIL * bool(weakness), weakness)


def _on_a_button(candidate: _Candidate) -> _Candidate:
    """A long question is better shown whole, above a button with its start, than cut down to a phrase."""
    whole = candidate.description.label
    if len(whole) <= MAX_LABEL:
        return candidate
    start = whole[: MAX_LABEL - 1].rpartition(" ")[0] or whole[: MAX_LABEL - 1]
    description = Description(f"{start.rstrip(',')}…", in_full=whole)
    weakness = candidate.weakness or "It is too long for a button."
    return _Candidate(description, candidate.merit - _FOR_OVERFLOW, weakness)


def _ranked(candidates: Sequence[_Candidate | None]) -> list[_Candidate]:
    """Best first, and each label once."""
    best: dict[str, _Candidate] = {}
    for one in sorted(filter(None, candidates), key=lambda one: -one.merit):
        best.setdefault(one.description.label.casefold(), one)
    return list(best.values())


def _weigh_meanings(
    shortlists: Sequence[_Shortlist], centres: np.ndarray, vectors: Mapping[str, np.ndarray]
) -> None:
    """Favour the labels that mean what their intent's examples mean, and not what another's do."""
    intents = np.array([one.intent for one in shortlists])
    for place, one in enumerate(shortlists):
        weighed = []
        for candidate in one.candidates:
            fits = centres @ vectors[candidate.description.label]
            rivals = np.where(intents == one.intent, -1, fits)
            excess = max(float(rivals.max() - fits[place]), 0)
            merit = candidate.merit + _FOR_LIKENESS * float(fits[place]) - _FOR_MISLEADING * excess
            weakness = f"It also fits '{intents[rivals.argmax()]}'." if excess else ""
            weighed.append(_Candidate(candidate.description, merit, candidate.weakness or weakness))
        one.candidates = _ranked(weighed)


def _share_out(shortlists: Sequence[_Shortlist]) -> list[list[_Candidate]]:
    """Each shortlist's best candidates. A label that two intents want goes to the one that it fits better."""
    owners: dict[str, str] = {}

    def claim(candidate: _Candidate, intent: str) -> bool:
        return owners.setdefault(candidate.description.label.casefold(), intent) == intent

    kept: list[list[_Candidate]] = [[] for _ in shortlists]
    merits = [max((candidate.merit for candidate in one.candidates), default=-np.inf) for one in shortlists]
    for place in np.argsort(merits, kind="stable")[::-1]:
        one = shortlists[place]
        offers = (candidate for group in (one.candidates, _last_resorts(one.intent)) for candidate in group)
        kept[place].append(next(candidate for candidate in offers if claim(candidate, one.intent)))
    for one, own in zip(shortlists, kept, strict=True):
        best = own[0]
        own += [
            other
            for other in one.candidates
            if other is not best
            and other.description.kind == best.description.kind != "quote"
            and other.merit >= best.merit - _SLACK
            and not other.weakness
            and claim(other, one.intent)
        ][: _KEPT - 1]
    return kept


def _last_resorts(intent: str) -> Iterator[_Candidate]:
    """The intent's name as it stands, if it is made of words, and then labels that say nothing."""
    weakness = "No example is short, whole and free of names and numbers."
    name = name_as_text(intent.rpartition("/")[2])
    if 0 < len(name) <= MAX_LABEL and all(len(word) > 1 and lexicon.is_word(word) for word in name.split()):
        yield _Candidate(Description(name.capitalize()), 0, weakness)
    nameless = _Candidate(Description("Another request"), 0, weakness)
    yield nameless
    number = 1
    while number := number + 1:
        yield replace(nameless, description=Description(f"Another request ({number})"))
