"""A text, analysed once: its tokens, clauses, stances and open intents. Every later step reads this."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import groupby, pairwise

import numpy as np

from rasa_topid import heads
from rasa_topid.encoder import UNKNOWN_TOKEN, Encoder, Encoding, sigmoid, softmax, unit
from rasa_topid.heads import Answer, Role, Safety, Stance
from rasa_topid.open_intents.model import OpenIntent, OpenIntentModel, Reading

Span = tuple[int, int]
"""Character offsets, end exclusive."""
_EARLIER_CHARACTERS = 200
_JOINER_TOKENS = 2
_CLAUSE_START = -1.2
"""A logit. Below even odds, since a missed clause loses a request and the judge drops a needless one."""


class Analyser:
    """Turns texts into messages, with one encoder and one open-intent model. Thread-safe."""

    def __init__(self, encoder: Encoder, open_intents: OpenIntentModel) -> None:
        self.encoder = encoder
        self.open_intents = open_intents

    @staticmethod
    @cache
    def default() -> "Analyser":
        """With the weights that come with the package."""
        return Analyser(Encoder.default(), OpenIntentModel.shipped())

    def analyse(self, text: str) -> "Message":
        return Message(self.encoder.encode(text), self)

    def analyse_all(self, texts: Iterable[str]) -> Iterator["Message"]:
        """Lazily and in order, on every core. A message holds 12 kB a token, so keep only what you need."""
        return (Message(encoding, self) for encoding in self.encoder.encode_all(texts))


@dataclass(frozen=True, eq=False)
class Message:
    """One pass of the encoder over a text. The rest is worked out from that when it is first read."""

    encoding: Encoding
    analyser: Analyser

    @property
    def text(self) -> str:
        return self.encoding.text

    @cached_property
    def reading(self) -> Reading:
        """The open intents, the chance that there are any, and the words with their classes."""
        return self.analyser.open_intents.read(self.encoding)

    @cached_property
    def whole(self) -> "Clause":
        """All of the text, taken as one request."""
        return Clause(self, range(len(self.encoding.token_ids)))

    @cached_property
    def clauses(self) -> tuple["Clause", ...]:
        """One for each request, with the background that goes with it. There is always at least one."""
        words = self.encoding.word_starts[1:]
        starts = words[self.encoding.scores[words, heads.CLAUSE_START] > _CLAUSE_START].tolist()
        # In "Also, when do you open?" both "Also" and "when" may look like the start.
        starts = [
            start for last, start in pairwise([-_JOINER_TOKENS, *starts]) if start - last > _JOINER_TOKENS
        ]
        if not starts:
            return (self.whole,)
        return tuple(
            Clause(self, range(*bounds)) for bounds in pairwise([0, *starts, self.whole.tokens.stop])
        )

    @cached_property
    def answer_chances(self) -> np.ndarray:
        """The chance of each `Answer`, if the text answers a question."""
        return softmax(self.encoding.text_scores[0, heads.ANSWER])

    @property
    def answer(self) -> Answer:
        return Answer(int(self.answer_chances.argmax()))

    @cached_property
    def safety_chances(self) -> np.ndarray:
        """The chance of each `Safety`, in the part of a long text that is least harmless."""
        chances = softmax(self.encoding.text_scores[:, heads.SAFETY])
        return chances[chances[:, Safety.HARMLESS].argmin()]

    @property
    def safety(self) -> Safety:
        return Safety(int(self.safety_chances.argmax()))

    @property
    def vagueness(self) -> float:
        """The chance, whatever the bot, that the text leaves out what the writer wants done."""
        return float(sigmoid(self.encoding.text_scores[0, heads.VAGUE]))

    @property
    def follow_up_chance(self) -> float:
        """The chance that the text leans on the one before it, as "and for children?" does."""
        return float(sigmoid(self.encoding.text_scores[0, heads.FOLLOW_UP]))

    def after(self, earlier: str) -> "Clause":
        """This text as it reads after an earlier one. It costs a new pass, and its spans count from there."""
        earlier = earlier.strip()[-_EARLIER_CHARACTERS:]
        lead = f"{earlier}. " if earlier[-1:].isalnum() else f"{earlier} "
        both = self.analyser.analyse(lead + self.text)
        return both.within((len(lead), len(both.text)))

    def within(self, span: Span) -> "Clause":
        """The tokens that start in this span, as a clause."""
        first, stop = (bisect_left(self.encoding.token_spans, (edge, 0)) for edge in span)
        return Clause(self, range(first, stop))

    @cached_property
    def roles(self) -> np.ndarray:
        """Each token's `Role`."""
        return self.encoding.scores[:, heads.ROLE].argmax(axis=1)


@dataclass(frozen=True, eq=False)
class Clause:
    """A stretch of a message with at most one request. It was read with the rest, so "it" has a meaning."""

    message: Message
    tokens: range

    @property
    def span(self) -> Span:
        """The clause's place in the message's text."""
        return self._span_of(self.tokens) if self.tokens else (0, len(self.message.text))

    @property
    def text(self) -> str:
        return self.message.text[slice(*self.span)]

    @property
    def start_chance(self) -> float:
        """The chance that a further request starts here. It is 1 at the start of the text."""
        first = self.tokens.start
        return float(sigmoid(self.message.encoding.scores[first, heads.CLAUSE_START])) if first else 1.0

    @property
    def is_legible(self) -> bool:
        """Whether it has words, mostly in a script that the encoder can read."""
        encoding = self.message.encoding
        unknown = (
            0 if encoding.custom_sentence is not None else encoding.token_ids[self.rows].count(UNKNOWN_TOKEN)
        )
        return 2 * unknown < len(self.tokens) and any(map(str.isalnum, self.text))

    @cached_property
    def vector(self) -> np.ndarray:
        """The request's meaning, with length 1. Background and what is ruled out count for little."""
        return unit(self._focus @ self.message.encoding.token_states()[self.rows])

    @cached_property
    def stance_chances(self) -> np.ndarray:
        """The chance of each `Stance`."""
        return softmax(self._focus @ self.message.encoding.scores[self.rows, heads.STANCE])

    @property
    def stance(self) -> Stance:
        return Stance(int(self.stance_chances.argmax()))

    @cached_property
    def ruled_out(self) -> tuple[Span, ...]:
        """What the writer rules out or takes back: "not $50" in "send $60, not $50"."""
        runs = groupby(self.tokens, key=self.message.roles.__getitem__)
        return tuple(self._span_of(list(run)) for role, run in runs if role == Role.RULED_OUT)

    def holds(self, span: Span) -> bool:
        """Whether a phrase of the message, such as an entity, starts in this clause and is not ruled out."""
        return self.span[0] <= span[0] < self.span[1] and not any(
            start <= span[0] < end for start, end in self.ruled_out
        )

    @property
    def open_intents(self) -> tuple[OpenIntent, ...]:
        return tuple(intent for intent in self.message.reading.intents if self.holds(intent.action_span))

    @property
    def rows(self) -> slice:
        """The clause's rows in any array that has one for each token."""
        return slice(self.tokens.start, self.tokens.stop)

    @cached_property
    def _focus(self) -> np.ndarray:
        focus = self.message.encoding.focus[self.rows]
        return focus / focus.sum()

    def _span_of(self, tokens: range | list[int]) -> Span:
        spans = self.message.encoding.token_spans
        return spans[tokens[0]][0], spans[tokens[-1]][1]
