"""Reads a typed reply to a clarifying question: first by its cues, then by its meaning."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from rasa_topid.clarify.ambiguity import AmbiguityJudge
from rasa_topid.clarify.question import Option, Question
from rasa_topid.clarify.reply_cues import CueReader, split_words
from rasa_topid.clarify.reply_meaning import Evidence, Weigher, starts_a_request, telling_words
from rasa_topid.clarify.reply_outline import Outline
from rasa_topid.clarify.wording import Wording
from rasa_topid.encoder import Encoder, tidy
from rasa_topid.open_intents.model import OpenIntentModel

_LONGEST_READ = 400
_LEAST_SHARE = 0.55
"""The probability, among the options, below which we would rather ask again."""
_LONGEST_FRAGMENT = 5


@dataclass(frozen=True)
class Reply:
    """What a reply means.

    chosen: `intents` are offered ones, in the order to run. other: it answers with one intent that was not
    offered. new: it is an unrelated message, to be served as itself. unclear: ask once more.
    """

    kind: Literal["chosen", "other", "neither", "cancel", "unclear", "new"]
    intents: tuple[str, ...] = ()


class ReplyReader:
    def __init__(
        self, judge: AmbiguityJudge, encoder: Encoder, open_intents: OpenIntentModel, wording: Wording
    ) -> None:
        self._judge = judge
        self._encoder = encoder
        self._open_intents = open_intents
        self.weigher = Weigher(judge.model, encoder)
        phrases = wording.phrases
        buttons = {"neither": [phrases.exit, phrases.exit_many], "yes": [phrases.yes], "no": [phrases.no]}
        self._cues = CueReader(wording.reply_words, buttons)

    def read(self, reply: str, question: Question, original: str) -> Reply:
        """`original` is the message that `question` was asked about."""
        found = self._read(tidy(reply[:_LONGEST_READ]), question, original)
        # A redeploy may have removed an intent since we asked.
        known = tuple(intent for intent in found.intents if intent in self._judge.model.intents)
        return replace(found, intents=known) if known or not found.intents else Reply("neither")

    def _read(self, reply: str, question: Question, original: str) -> Reply:
        options = question.options
        for option in options:
            if _bare(reply) == _bare(option.label) != []:
                return _chosen([option])
        if _bare(reply) == _bare(original):
            return Reply("unclear")
        own_words = set().union(*telling_words(options))
        reply = self._mend(reply, own_words)
        outline = Outline(reply, list(self._cues.read(reply, own_words)), question)
        if settled := _by_cues(outline, options):
            return settled
        if not outline.opening and outline.adds_nothing_to(original):
            return Reply("unclear")
        if both := self._both_in_other_words(outline, options):
            return _chosen(both)
        return self._by_meaning(outline, options, original)

    def _mend(self, reply: str, own_words: set[str]) -> str:
        """Correct slips in the words that matter. A word that the encoder knows whole is no slip."""
        encoding = self._encoder.encode(reply)
        whole = set(encoding.token_spans)
        for start, end in reversed(encoding.word_spans):
            if (start, end) not in whole:
                reply = reply[:start] + self._cues.mend(reply[start:end], own_words) + reply[end:]
        return reply

    def _both_in_other_words(self, outline: Outline, options: Sequence[Option]) -> list[Option]:
        """ "The lamp and the plug": each half must mean its option with no help from the context."""
        halves = outline.halves()
        offered = {option.intent: option for option in options}
        model = self._judge.model
        meant = [model.intents[model.probabilities(self._encoder.encode(half)).argmax()] for half in halves]
        return [offered[intent] for intent in meant] if len(offered.keys() & meant) == 2 else []

    def _by_meaning(self, outline: Outline, options: Sequence[Option], original: str) -> Reply:
        words, opening = outline.own_words, outline.opening
        is_confirmation = len(options) == 1
        is_refused = opening in ("neither", "cancel") or (opening == "no" and is_confirmation)
        left = [option for position, option in enumerate(options) if position not in outline.excluded]
        evidence = self.weigher.weigh(words, left or options, original)
        if is_confirmation and opening == "yes":
            is_new = not evidence.is_answer and starts_a_request(words) and self._is_understood(words)
            return Reply("new") if is_new else _chosen(options)
        if evidence.is_answer and left and not is_refused:
            shares = evidence.shares
            return _chosen([left[shares.argmax()]]) if shares.max() >= _LEAST_SHARE else Reply("unclear")
        is_fragment = self._is_fragment(words)
        if is_fragment and opening != "cancel" and (intent := self._not_offered(evidence, options)):
            return Reply("other", (intent,))
        if is_refused and evidence.is_answer and not starts_a_request(words):
            return Reply("cancel" if opening == "cancel" else "neither")
        if self._is_understood(words) or (not is_fragment and (not is_refused or starts_a_request(words))):
            return Reply("new")
        return Reply("cancel" if opening == "cancel" else "neither" if is_refused else "unclear")

    def _not_offered(self, evidence: Evidence, options: Sequence[Option]) -> str | None:
        """The intent that the reply points to, if the original message could have meant it."""
        best = int((evidence.in_context * evidence.alone).argmax())
        intent = self._judge.model.intents[best]
        was_possible = (evidence.before > evidence.before[best]).sum() < max(len(evidence.before) // 10, 6)
        is_offered = any(option.intent == intent for option in options)
        is_likely = evidence.in_context[best] >= 0.4
        return (
            intent
            if is_likely and was_possible and not is_offered and self._judge.can_offer(intent)
            else None
        )

    def _is_understood(self, words: str) -> bool:
        return self._judge.assess(self._encoder.encode(words)).kind != "lost"

    def _is_fragment(self, words: str) -> bool:
        if len(_bare(words)) > _LONGEST_FRAGMENT or starts_a_request(words):
            return False
        return not self._open_intents.read(self._encoder.encode(words)).intents


def _by_cues(outline: Outline, options: Sequence[Option]) -> Reply | None:
    """What the cues and the options' own words settle, if they do."""
    named = [options[position] for position in outline.named]
    left = [option for position, option in enumerate(options) if position not in outline.excluded]
    if outline.is_out_of_range or outline.is_undecided:
        return Reply("unclear")
    if outline.says("neither") and not named:
        return Reply("neither")
    if outline.says("both") or (named and outline.adds_the_rest):
        return _chosen([*named, *(option for option in left if option not in named)])
    if named:
        return _chosen(named)
    if outline.has_own_words:
        return None
    if outline.says("cancel"):
        return Reply("cancel")
    if outline.excluded:
        return _chosen(left) if len(left) == 1 else Reply("unclear" if left else "neither")
    if outline.says("unsure"):
        return Reply("unclear")
    if outline.says("no") or outline.says("negation") or (outline.says("other") and len(options) == 1):
        return Reply("neither")
    if outline.says("yes") and len(options) == 1:
        return _chosen(options)
    return Reply("unclear") if outline.says("yes") or not outline.has_words else None


def _chosen(options: Sequence[Option]) -> Reply:
    return Reply("chosen", tuple(option.intent for option in options)) if options else Reply("neither")


def _bare(text: str) -> list[str]:
    return [word for word in split_words(text) if word.isalnum()]
