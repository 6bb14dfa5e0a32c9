"""Reads a typed reply to a clarifying question: first by its cues, then by its meaning."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

import numpy as np

from rasa_topid.clarify.ambiguity import AmbiguityJudge
from rasa_topid.clarify.intent_model import name_as_text
from rasa_topid.clarify.question import Option, Question
from rasa_topid.clarify.reply_cues import CueReader
from rasa_topid.clarify.reply_doubts import asks_what_it_is, confirms, refuses
from rasa_topid.clarify.reply_meaning import Weigher
from rasa_topid.clarify.reply_outline import Outline
from rasa_topid.clarify.reply_words import is_content, readable, split_words, starts_a_request, telling_words
from rasa_topid.clarify.wording import Wording
from rasa_topid.encoder import Encoder
from rasa_topid.open_intents.model import OpenIntentModel

_LONGEST_ANSWER = 400
"""In characters. A longer reply is a message in its own right."""
_LEAST_LEAD = 1.4
"""With less of a lead over the runner-up, we would rather ask again than run a flow."""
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
        self.weigher = Weigher(judge, encoder)
        phrases = wording.phrases
        buttons = {"neither": [phrases.exit, phrases.exit_many], "yes": [phrases.yes], "no": [phrases.no]}
        self._cues = CueReader(wording.reply_words, buttons)

    def read(self, reply: str, question: Question, original: str) -> Reply:
        """`original` is the message that `question` was asked about."""
        reply = " ".join(reply.split())
        if len(reply) > _LONGEST_ANSWER:
            return Reply("new" if _bare(reply) not in ([], _bare(original)) else "unclear")
        found = self._read(readable(reply), question, readable(original[: 2 * _LONGEST_ANSWER]))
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
        # A channel without buttons numbers them, the exit last.
        if _bare(reply) == [str(len(options) + 1)]:
            return Reply("neither")
        own_words = set().union(*telling_words(options))
        reply = self._mend(reply, own_words)
        # "Cancel it" calls the question off, unless that is how this bot's customers ask for an option.
        verbs = [word for word, following in pairwise(split_words(reply)) if following == "it"]
        own_words |= {verb for verb in verbs[:2] if is_content(verb) and self.weigher.is_used(verb, options)}
        outline = Outline(reply, list(self._cues.read(reply, own_words)), question)
        found = _by_cues(outline, options) or self._by_words(reply, outline, options, original)
        chosen = [option for option in options if found.kind == "chosen" and option.intent in found.intents]
        if any(refuses(reply, option) for option in chosen):
            return Reply("neither" if len(options) == 1 else "unclear")
        if any(asks_what_it_is(reply, option) for option in chosen):
            return Reply("unclear")
        if chosen and len(options) == 1 and not outline.is_only_cues:
            after_yes = _bare(outline.own_words) if outline.opening == "yes" else None
            return found if confirms(reply, options[0], after_yes=after_yes) else Reply("unclear")
        return found

    def _by_words(self, reply: str, outline: Outline, options: Sequence[Option], original: str) -> Reply:
        if "".join(_bare(reply)).isdigit() or (not outline.opening and outline.adds_nothing_to(original)):
            return Reply("unclear")
        if both := self._both_in_other_words(outline, options):
            return _chosen(both)
        if self._borrows_an_options_word(outline.own_words, options):
            return Reply("new")
        return self._by_meaning(outline, options, original)

    def _borrows_an_options_word(self, words: str, options: Sequence[Option]) -> bool:
        """ "Close savings" is not about opening one: it has an option's word, and another intent's."""
        model = self._judge.model
        said = {word for word in _bare(words) if is_content(word)}
        named = [option for option, own in zip(options, telling_words(options), strict=True) if own & said]
        if not named or len(said) > 2:
            return False
        likeliest = np.argsort(-model.probabilities(self._encoder.encode(words)))[: len(options) + 1]
        names = [name_as_text(model.intents[position]).split() for position in likeliest]
        # Only a leading verb or the last noun changes the subject. "Debit card" is still a card.
        first, last = _bare(words)[0], _bare(words)[-1]
        foreign = {first} & {name[0] for name in names if name} | {last} & set().union(*names)
        foreign = (foreign & said).difference(*(_bare(option.label) for option in options))
        return not all(self.weigher.is_used(word, named) for word in foreign)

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
        known = [option for option in options if option.intent in self._judge.model.intents]
        if not known:
            return Reply("new")
        left = [option for option in known if options.index(option) not in outline.excluded]
        meaning = self.weigher.weigh(words, left or known, original).meaning()
        verdict = self._judge.assess(self._encoder.encode(words))
        is_offered = meaning.is_answer and any(option.intent == meaning.intent for option in options)
        is_refused = opening in ("neither", "cancel") or (opening == "no" and len(options) == 1)
        if opening == "yes" and len(options) == 1:
            is_new = not is_offered and verdict.kind != "lost" and starts_a_request(words)
            return Reply("new") if is_new else _chosen(options)
        if is_offered and not is_refused:
            is_clear = meaning.lead >= _LEAST_LEAD and any(option.intent == meaning.intent for option in left)
            return Reply("chosen", (meaning.intent,)) if is_clear else Reply("unclear" if left else "neither")
        restated = [
            option
            for option in left
            if verdict.kind == "sure" and option.intent == verdict.candidates[0].intent
        ]
        if restated and not is_refused:
            return _chosen(restated)
        is_fragment = self._is_fragment(words)
        stands_alone = opening == "cancel" or (verdict.kind == "sure" and not is_fragment)
        if meaning.is_answer and not (is_offered or stands_alone) and meaning.lead >= _LEAST_LEAD:
            return Reply("other", (meaning.intent,))
        if is_refused and not starts_a_request(words) and (is_offered or verdict.kind == "lost"):
            return Reply("cancel" if opening == "cancel" else "neither")
        return Reply("unclear" if is_fragment and verdict.kind != "sure" else "new")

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
    if named and outline.afterthought:
        is_cancelled = outline.afterthought == "cancel" and len(named) == 1
        return Reply("cancel" if is_cancelled else "neither" if len(options) == 1 else "unclear")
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
    if outline.says("unsure") or outline.wants_only_one:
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
