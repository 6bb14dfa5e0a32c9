"""Writes the question that separates one to four intents, and whatever else names an intent to a customer."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from rasa_topid import english, storage
from rasa_topid.errors import TopidError
from rasa_topid.intents.examples import Example
from rasa_topid.languages import ENGLISH, Languages
from rasa_topid.message import Analyser, Clause
from rasa_topid.questions import back_translation
from rasa_topid.questions.choosing import choose_descriptions
from rasa_topid.questions.combining import align, arrange, combine
from rasa_topid.questions.description import Description
from rasa_topid.questions.pairs import Pairs, choose, question_answer_pairs
from rasa_topid.questions.profile import Profile
from rasa_topid.questions.question import MAX_LABEL, Option, Question
from rasa_topid.questions.vocabulary import words_of
from rasa_topid.questions.wording import Wording

_FILE = "questions.npz"
_VERSION = 2
_POLISHED_NEIGHBOURS = 2
"""Translating is slow, so only the questions between each intent and its nearest neighbours are polished."""
_SUGGESTIONS = 3
_NAVIGATION = english.words(
    "ok okay sure go ahead back next previous continue proceed click tap here option other else see read "
    "learn view select choose start try confirm submit done skip cancel"
)


class QuestionWriter:
    """All reading and encoding is done by `fit`, so that asking is a little arithmetic and string joining."""

    def __init__(
        self,
        profiles: Sequence[Profile],
        languages: Languages,
        vectors: Mapping[str, np.ndarray],
        polished: Mapping[str, str],
    ) -> None:
        """`vectors` has the meaning of each pair's two texts, and `polished` the translator's rewrites."""
        self._profiles: dict[str, list[Profile]] = defaultdict(list)
        for profile in profiles:
            self._profiles[profile.intent].append(profile)
        self._languages = languages
        self._vectors = vectors
        self._polished = polished

    @classmethod
    def fit(
        cls, examples: Sequence[Example], analyser: Analyser, translator: str | None = None
    ) -> "QuestionWriter":
        """`translator` names a model for back-translation, on huggingface.co or in a folder."""
        round_trip = back_translation.load_round_trip(translator) if translator else None
        languages = Languages.fit(examples)
        profiles, centres, vectors = choose_descriptions(examples, analyser, languages)
        pairs = (pair for own in profiles for one in own.descriptions for pair in question_answer_pairs(one))
        texts = dict.fromkeys(text for pair in pairs for text in pair)
        unread = [text for text in texts if text not in vectors]
        vectors |= {message.text: message.whole.vector for message in analyser.analyse_all(unread)}
        writer = cls(profiles, languages, {text: vectors[text] for text in texts}, {})
        if round_trip:
            questions = writer._likely_questions(profiles, centres)
            writer._polished = back_translation.polish(questions, round_trip, analyser.encoder)
        return writer

    def ask(self, clause: Clause, intents: Sequence[str], wording: Wording) -> Question:
        """`intents` come likeliest first. The options come in the order in which the text names them."""
        fixed = wording.question_for(intents)
        language = self._languages.of(clause.text)
        profiles = [self._profile(intent, language) for intent in (fixed.intents if fixed else intents)]
        # The builder's labels come in after the choice, so that one of them never changes another option.
        chosen = align(choose(clause.vector, [self._pairs(profile) for profile in profiles]))
        chosen = [self._reworded(*both, wording) for both in zip(profiles, chosen, strict=True)]
        order = list(range(len(chosen))) if fixed else arrange(chosen)
        options = tuple(Option(profiles[place].intent, chosen[place].label) for place in order)
        if fixed:
            return Question(fixed.text, options, "override")
        text = combine([chosen[place] for place in order], words_of(clause.text.lower()), wording.phrases)
        if not wording.labels.keys().isdisjoint(intents):
            return Question(text, options, "override")
        source = "template" if any(one.kind == "quote" for one in chosen) else "generated"
        return Question(self._polished.get(text, text), options, source)

    def label(self, intent: str, wording: Wording) -> str:
        """The intent's button: the builder's label, its title in the domain, or words of its examples."""
        profile = self._profile(intent)
        return self._reworded(profile, profile.descriptions[0], wording).label

    def typical_example(self, intent: str) -> str:
        """A whole example with no private value in it, or the label if there is none."""
        profile = self._profile(intent)
        return next(iter(profile.examples), profile.descriptions[0].label)

    def weak_labels(self, wording: Wording) -> dict[str, str]:
        """The intents that need a label from the builder, each with the reason."""
        return {
            intent: profile.weakness
            for intent, (profile, *_) in self._profiles.items()
            if profile.weakness and intent not in wording.labels and not self._title(profile, wording)
        }

    def explain(self, question: Question, wording: Wording) -> str:
        """The answer to "what's the difference?": an example of each option, and the question again."""
        lines = []
        for option in question.options:
            profile = self._profile(option.intent, self._languages.of(option.label))
            # An example that has all of the label's words explains the least.
            said = set(words_of(option.label.lower()))
            others = (text for text in profile.examples if text != option.label)
            examples = sorted(others, key=lambda text: said <= set(words_of(text.lower())))
            label = option.label.rstrip("?")
            lines.append(
                wording.phrases.explain_option.format(label=label, example=examples[0]) if examples else label
            )
        return wording.phrases.explain.format(examples="\n".join(lines), question=question.text)

    def can_do(self, intents: Sequence[str], wording: Wording) -> str:
        """Suggests a few of the intents: those with a good label and the most examples."""
        weak = self.weak_labels(wording)
        best = sorted(intents, key=lambda intent: (intent in weak, -self._profile(intent).size))
        labels = [self.label(intent, wording) for intent in best[:_SUGGESTIONS]]
        phrases = wording.phrases
        return phrases.with_labels(phrases.can_do, labels) if labels else phrases.rephrase.format()

    def save(self, folder: Path) -> None:
        data = {
            "profiles": [asdict(profile) for own in self._profiles.values() for profile in own],
            "languages": self._languages.to_dict(),
            "texts": list(self._vectors),
            "polished": self._polished,
        }
        vectors = np.array(list(self._vectors.values()), np.float32)
        storage.save(folder / _FILE, version=_VERSION, data=data, arrays={"vectors": vectors})

    @classmethod
    def load(cls, folder: Path) -> "QuestionWriter":
        data, arrays = storage.load(folder / _FILE, version=_VERSION)
        return cls(
            [Profile.from_dict(profile) for profile in data["profiles"]],
            Languages.from_dict(data["languages"]),
            dict(zip(data["texts"], arrays["vectors"], strict=True)),
            data["polished"],
        )

    def _profile(self, intent: str, language: str = ENGLISH) -> Profile:
        if not (own := self._profiles.get(intent)):
            raise TopidError(f"No question can offer '{intent}', which has no NLU examples. Add some.")
        return next((profile for profile in own if profile.language == language), own[0])

    def _pairs(self, profile: Profile) -> Pairs:
        rows = [
            (description, self._vectors[question], self._vectors[answer], merit)
            for description, merit in zip(profile.descriptions, profile.merits, strict=True)
            for question, answer in question_answer_pairs(description)
        ]
        descriptions, questions, answers, merits = zip(*rows, strict=True)
        return Pairs(descriptions, np.array(questions), np.array(answers), np.array(merits))

    def _reworded(self, profile: Profile, description: Description, wording: Wording) -> Description:
        if label := wording.labels.get(profile.intent):
            return Description(label)
        if title := self._title(profile, wording):
            return Description(title) if profile.weakness else replace(description, label=title, in_full="")
        given = {**wording.titles, **wording.labels}
        taken = {label.casefold() for intent, label in given.items() if intent != profile.intent}
        if description.label.casefold() in taken:
            spares = (text for text in profile.examples if text.casefold() not in taken)
            return Description(next((text for text in spares if len(text) <= MAX_LABEL), description.label))
        return description if wording.phrases.can_compose else replace(description, kind="quote")

    def _title(self, profile: Profile, wording: Wording) -> str | None:
        """The intent's title in the domain, unless it needs its message, as "Yes" and "Tell me more" do."""
        title = " ".join(wording.titles.get(profile.intent, "").split())
        if not title or len(title) > MAX_LABEL or "{" in title:
            return None
        others = [*wording.labels.values(), *wording.titles.values()]
        if sum(other.casefold().split() == title.casefold().split() for other in others) > 1:
            return None
        words = words_of(title.lower())
        if not words or words[0] in ("yes", "no") or self._languages.of(title) != profile.language:
            return None
        content = set(words) - english.FUNCTION_WORDS - _NAVIGATION
        return title if any(len(word) > 1 and any(map(str.isalpha, word)) for word in content) else None

    def _likely_questions(self, profiles: Sequence[Profile], centres: np.ndarray) -> list[str]:
        """The composed questions between each intent and its nearest neighbours, in both orders."""
        nearest = np.argsort(-centres @ centres.T, axis=1, kind="stable")[:, : _POLISHED_NEIGHBOURS + 1]
        questions = set()
        for one, other in ((one, other) for one, row in enumerate(nearest) for other in row if other != one):
            pairs = [self._pairs(profiles[one]), self._pairs(profiles[other])]
            chosen = choose((centres[one] + centres[other]) / 2, pairs)
            if all(description.kind != "quote" for description in chosen):
                for both in (chosen, chosen[::-1]):
                    questions.add(combine([both[place] for place in arrange(both)], (), Wording().phrases))
        return sorted(questions)
