"""Reads a typed reply to a clarifying question: exactly if it can, and otherwise by its meaning."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from rasa_topid.exact_replies import ExactReader, Picks, is_same_text, words_of
from rasa_topid.heads import Answer, Safety, Stance
from rasa_topid.judge import Judge, Verdict
from rasa_topid.message import Clause, Message
from rasa_topid.questions.question import Question
from rasa_topid.questions.wording import Wording
from rasa_topid.slack_text import plain_text

# `python -m benchmarks.replies` shows what each of these trades.
_CONSENT = 0.8
"""The least chance of a yes, a place or "both" that runs a flow. Plain ones score far higher."""
_FRAGMENT_VAGUENESS, _FRAGMENT_WORDS = 0.15, 4
"""A reply that is this vague alone, or this short and no request, means little without the question."""
_CONTENT = 0.2
"""The least chance that it names anything, and does not put off choosing, ask back or refuse."""
_FRAGMENT_FIT, _SENTENCE_FIT = 0.06, 0.55
"""The least chance that a reply names one of the options. A fragment is far likelier to be an answer than
the intent model can know, while a sentence has to fit as a first message would."""
_SHARE = 0.6
"""The least share of that chance which one option must have."""
_CHANGE_FIT, _CHANGE_SHARE = 0.3, 0.7
"""Below either, an option that changes something is confirmed first."""
_SURE = 0.7
"""The least chance of an intent that is not picked from a list: one not offered, or a single option."""
_UNMISTAKABLE = 0.9
"""From this chance on, even a question or a fragment asks for that intent, whatever the options are."""
_LONGEST_PLACE = 8
"""In words and punctuation marks."""
_LONGEST_ANSWER = 400
"""In characters. A longer reply is a message in its own right."""

Kind = Literal["chosen", "other", "neither", "cancel", "wait", "asks_back", "unclear", "new"]
_KIND_OF_ANSWER: dict[Answer, Kind] = {
    Answer.NO: "neither",
    Answer.NEITHER: "neither",
    Answer.NEVER_MIND: "cancel",
    Answer.WAIT: "wait",
    Answer.ASKS_BACK: "asks_back",
}


@dataclass(frozen=True)
class Reply:
    """What a reply means.

    - chosen: `intents` are offered ones, in the order to run.
    - other: it answers with one intent that was not offered.
    - neither, cancel: it rejects the options, or gives up the request.
    - wait, asks_back: it has not chosen yet, and the question stays open.
    - unclear: ask again, and about just `intents` if there are any.
    - new: it is a message of its own.
    """

    kind: Kind
    intents: tuple[str, ...] = ()
    rest: tuple[Verdict, ...] = ()
    """The requests that follow a choice: "the first, and what's my balance?"."""


def read_reply(reply: Message, question: Question, asked_about: str, judge: Judge, wording: Wording) -> Reply:
    """`asked_about` is the text that the question was asked about."""
    found = _Reader(question, asked_about, judge, wording).read(reply)
    # A redeploy may have removed an intent since we asked.
    known = tuple(intent for intent in found.intents if intent in judge.model.intents)
    return replace(found, intents=known) if known or not found.intents else Reply("neither")


def read_position(reply: Message, count: int, wording: Wording) -> int | None:
    """The place, from 0, of the one button among `count` that the reply picks by its place."""
    picks = _picks(_without_markup(reply), ExactReader([""] * count, wording))
    is_one_place = picks is not None and len(picks.chosen) == 1 and picks.said <= {"yes"}
    return picks.chosen[0] if picks and is_one_place and picks.chosen[0] < count else None


def _without_markup(reply: Message) -> Message:
    """Rasa's own Slack connector passes markup on. An address or a link picks nothing, and only misleads."""
    words = [word for word in plain_text(reply.text).split() if "://" not in word and "@" not in word[:-1]]
    return reply if words == reply.text.split() else reply.analyser.analyse(" ".join(words))


def _picks(reply: Message, exact: ExactReader) -> Picks | None:
    picks = exact.read(reply.text)
    if picks is None and reply.answer_chances[[Answer.POSITION, Answer.BOTH]].max() >= _CONSENT:
        picks = exact.read(reply.text, skip_unknown=True)
        return picks if picks and (picks.chosen or "both" in picks.said) else None
    return picks


def _is_fragment(reply: Message) -> bool:
    is_short = len(reply.text.split()) <= _FRAGMENT_WORDS
    return reply.vagueness >= _FRAGMENT_VAGUENESS or (is_short and not reply.reading.intents)


def _is_hedged(reply: Message) -> bool:
    return reply.whole.stance in (Stance.RULES_OUT, Stance.SUPPOSES, Stance.REPORTS)


class _Reader:
    def __init__(self, question: Question, asked_about: str, judge: Judge, wording: Wording) -> None:
        self._options, self._asked_about, self._judge = question.options, asked_about, judge
        self._intents = tuple(option.intent for option in question.options)
        self._is_confirmation = len(self._options) == 1
        # Part of a title tells options apart, but "my card" is no consent to "Block my card".
        titles = [""] if self._is_confirmation else [option.label for option in self._options]
        self._joining = wording.reply_words.joining
        self._exact = ExactReader(titles, wording)

    def read(self, reply: Message) -> Reply:
        if len(reply.text.strip()) > _LONGEST_ANSWER:
            return Reply("unclear" if is_same_text(reply.text, self._asked_about) else "new")
        reply = _without_markup(reply)
        for option in self._options:
            if is_same_text(reply.text, option.label):
                return Reply("chosen", (option.intent,))
        if is_same_text(reply.text, self._asked_about):
            return Reply("unclear")
        if found := self._by_words(reply):
            return found
        if reply.safety == Safety.CRISIS:
            return Reply("new")
        # A stall often lists the options, and each of its clauses alone would read as a choice.
        if reply.answer == Answer.WAIT:
            return Reply("wait")
        return self._by_clauses(reply) or self._by_meaning(reply)

    def _by_words(self, reply: Message) -> Reply | None:
        """None if it has other words than the listed ones, or takes a choice back."""
        if (picks := _picks(reply, self._exact)) is None:
            return None
        count, said = len(self._intents), picks.said
        # A channel without buttons numbers them, the exit last.
        if picks == Picks((count,)):
            return Reply("neither")
        if any(place >= count for place in (*picks.chosen, *picks.ruled_out)):
            return Reply("unclear")
        chosen = tuple(self._intents[place] for place in picks.chosen)
        left = tuple(intent for place, intent in enumerate(self._intents) if place not in picks.ruled_out)
        if said - {"yes"} == {"both"} or (chosen and said == {"other"}):
            # Among three, "both" does not say which two.
            if len(left) > 2 and (chosen or "both" in words_of(reply.text)):
                return Reply("chosen", chosen) if len(chosen) > 1 else Reply("unclear")
            return Reply("chosen", tuple(dict.fromkeys(chosen + left))) if left else Reply("neither")
        if chosen:
            return Reply("chosen", chosen) if said <= {"yes"} else None
        if picks.ruled_out and said <= {"no", "other"}:
            return self._what_is_left(left, is_asked_for="other" in said)
        if said == {"yes"}:
            return Reply("chosen", self._intents) if self._is_confirmation else Reply("unclear")
        if said == {"unsure"}:
            return Reply("asks_back" if reply.answer == Answer.ASKS_BACK else "wait")
        if said and said <= {"no", "neither", "cancel"}:
            return Reply("cancel" if "cancel" in said else "neither")
        if said == {"other"} and self._is_confirmation:
            return Reply("neither")
        # "Yeah no" and "sure, later" are no consent, whatever else they are.
        return Reply(_KIND_OF_ANSWER.get(reply.answer, "unclear") if said else "unclear")

    def _what_is_left(self, left: tuple[str, ...], *, is_asked_for: bool = False) -> Reply:
        if not left:
            return Reply("neither")
        # "Don't block it" is no wish to have it unblocked.
        is_chosen = len(left) == 1 and (is_asked_for or self._is_harmless(left[0]))
        return Reply("chosen" if is_chosen else "unclear", left)

    def _by_clauses(self, reply: Message) -> Reply | None:
        """A choice, then further choices or requests."""
        if len(clauses := self._clauses(reply)) == 1:
            return None
        texts = [reply.analyser.analyse(clause.text) for clause in clauses]
        # A question back may name the options too, so there only an exact choice counts.
        if reply.answer == Answer.ASKS_BACK and not self._by_words(texts[0]):
            return None
        readings = [self._by_words(text) or self._by_meaning(text) for text in texts]
        if readings[0].kind != "chosen" or any(r.kind not in ("chosen", "other", "new") for r in readings):
            return None
        chosen = (intent for reading in readings if reading.kind == "chosen" for intent in reading.intents)
        rest = (
            replace(self._judge.decide(text), clause=clause)
            for clause, text, reading in zip(clauses, texts, readings, strict=True)
            if reading.kind != "chosen"
        )
        return Reply("chosen", tuple(dict.fromkeys(chosen)), tuple(rest))

    def _clauses(self, reply: Message) -> Sequence[Clause]:
        """A place, such as "the first one", is no request, so the network may start no clause after it."""
        for start, end in reply.encoding.word_spans[1:_LONGEST_PLACE] if len(reply.clauses) == 1 else ():
            is_joint = reply.text[start:end].casefold() in self._joining
            if is_joint and (picks := self._exact.read(reply.text[:start])) and picks.chosen:
                return reply.within((0, start)), reply.within((start, len(reply.text)))
        return reply.clauses

    def _by_meaning(self, reply: Message) -> Reply:
        chances = reply.answer_chances
        if self._is_confirmation and chances[Answer.YES] >= _CONSENT:
            return Reply("chosen", self._intents)
        if chances[Answer.BOTH] >= _CONSENT and len(self._intents) == 2:
            return Reply("chosen", self._intents)
        verdict = self._judge.decide(reply)
        if verdict.kind == "several" and reply.answer == Answer.ASKS_BACK:
            return Reply("asks_back")
        if verdict.kind == "several" or verdict.reason in ("crisis", "crime"):
            return Reply("new")
        best, is_fragment = verdict.candidates[0], _is_fragment(reply)
        is_elsewhere = (
            verdict.kind != "decline"
            and best.intent not in self._intents
            and self._judge.can_offer(best.intent)
        )
        least = _UNMISTAKABLE if is_fragment or reply.answer == Answer.ASKS_BACK else _SURE
        if is_elsewhere and best.confidence >= least:
            return Reply("new")
        if choice := self._choice(reply):
            return choice
        if reply.answer != Answer.CONTENT:
            is_new = is_elsewhere and verdict.kind == "run"
            kind = _KIND_OF_ANSWER.get(reply.answer, "unclear")
            return Reply("new" if is_new and kind != "asks_back" else kind)
        if is_fragment and verdict.kind != "run" and (other := self._unoffered(reply)):
            return other
        stands_alone = verdict.kind == "run" or not is_fragment
        return Reply("new" if stands_alone and (is_elsewhere or verdict.reason == "unmet") else "unclear")

    def _choice(self, reply: Message) -> Reply | None:
        """None unless the reply names something, and that is among the options."""
        chances = self._judge.choose(reply, self._asked_about, self._intents)[:-1]
        intent, is_fragment = self._intents[int(chances.argmax())], _is_fragment(reply)
        chosen, is_harmless = Reply("chosen", (intent,)), self._is_harmless(intent)
        # "How much is it?" asks back, unless telling the price is an option.
        is_meant = chances.max() >= (_SURE if is_fragment else _UNMISTAKABLE)
        if is_meant and is_harmless and reply.answer == Answer.ASKS_BACK:
            return chosen
        # "Yes, the one for my salary" names one too.
        content = reply.answer_chances[[Answer.CONTENT, Answer.YES]].sum()
        fit = content * chances.sum()
        if self._is_confirmation:
            # "Block it" asks for it again, and "my card" does not.
            is_request = is_harmless or bool(reply.reading.intents)
            return chosen if fit >= _SURE and is_request and not _is_hedged(reply) else None
        if content < _CONTENT or fit < (_FRAGMENT_FIT if is_fragment else _SENTENCE_FIT):
            return None
        share = chances.max() / chances.sum()
        if is_harmless and share >= _SHARE:
            return chosen
        if reply.answer not in (Answer.CONTENT, Answer.YES):
            return None
        if share < _SHARE or reply.whole.stance == Stance.RULES_OUT:
            return Reply("unclear")
        is_sure = fit >= _CHANGE_FIT and share >= _CHANGE_SHARE and not _is_hedged(reply)
        return chosen if is_sure else Reply("unclear", (intent,))

    def _unoffered(self, reply: Message) -> Reply | None:
        """ "A business one": a fragment that completes the vague message in a way that was not offered."""
        others = [i for i in self._judge.model.intents if i not in self._intents and self._judge.can_offer(i)]
        chances = self._judge.choose(reply, self._asked_about, others)[:-1]
        if chances.max(initial=0) < _SURE:
            return None
        intent = others[int(chances.argmax())]
        return Reply("other" if self._is_harmless(intent) else "unclear", (intent,))

    def _is_harmless(self, intent: str) -> bool:
        """Whether it may run when the user has only implied it."""
        judge = self._judge
        is_known = intent in judge.model.intents
        return is_known and not (judge.changes_something(intent) or judge.needs_confirming(intent))
