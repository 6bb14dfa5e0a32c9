"""What to do with a request, given the conversation's state. It changes nothing, and returns a new state."""

import hashlib
import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from rasa_topid import protocol
from rasa_topid.assessment import Assessor, asking, standing
from rasa_topid.errors import TopidError
from rasa_topid.judge import Judge, Previous
from rasa_topid.message import Message
from rasa_topid.options import suggestion
from rasa_topid.questions.question import Option, Question
from rasa_topid.questions.refusals import after_neither
from rasa_topid.questions.wording import Wording
from rasa_topid.replies import Reply, read_reply
from rasa_topid.request import EntityData, Request, span_of

logger = logging.getLogger(__name__)

MAX_FAILURES = 2
"""In a row. A user who was not understood twice seldom finds the right words the third time."""
MAX_REQUESTS = 10
"""From one message, since other users wait while each flow runs. The user is asked to resend the rest."""
_MAX_STALLS = {"unclear": 1, "asks_back": 1, "wait": 3}
"""How many replies of each kind may choose nothing. Without a limit, a question could trap the user."""
_STATE_VERSION = 1


class ConversationOptions(Wording):
    handoff_intent: str | None = None
    """Offered after two failures in a row."""
    crisis_intent: str | None = None
    """Runs after the line for a message about harm to oneself or danger to life."""

    def check_routes(self, intents: Sequence[str], *options: str) -> None:
        for option in options:
            if (name := getattr(self, option)) and name not in intents:
                raise TopidError(
                    f"Option '{option}' names '{name}', which is not an intent with examples. "
                    + suggestion(name, list(intents))
                )


@dataclass(frozen=True)
class OpenQuestion:
    id: str
    question: Question
    about: Request
    stalls: tuple[str, ...] = ()
    """The kinds of the replies so far, none of which chose anything."""


@dataclass(frozen=True)
class State:
    question: OpenQuestion | None = None
    waiting: tuple[Request, ...] = ()
    """The requests that have not had their turn yet."""
    has_lapsed: bool = False
    """Some requests were dropped, and the user has still to be asked for them again."""
    previous: Previous | None = None
    """The last request that was served, for follow-ups."""
    failures: int = 0
    messages: int = 0

    def to_dict(self) -> dict[str, Any]:
        asked = self.question
        return {
            "version": _STATE_VERSION,
            "question": asked
            and {
                "id": asked.id,
                "question": asked.question.to_dict(),
                "about": asked.about.to_dict(),
                "stalls": list(asked.stalls),
            },
            "waiting": [request.to_dict() for request in self.waiting],
            "has_lapsed": self.has_lapsed,
            "previous": self.previous and asdict(self.previous),
            "failures": self.failures,
            "messages": self.messages,
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "State":
        try:
            if data["version"] > _STATE_VERSION:
                raise TopidError("A newer rasa-topid wrote this state. Upgrade rasa-topid.")
            if asked := data["question"]:
                question, about = Question.from_dict(asked["question"]), Request.from_dict(asked["about"])
                asked = OpenQuestion(asked["id"], question, about, tuple(asked["stalls"]))
            waiting = tuple(map(Request.from_dict, data["waiting"]))
            previous = data["previous"] and Previous(**data["previous"])
            return cls(
                asked, waiting, data["has_lapsed"], previous, int(data["failures"]), int(data["messages"])
            )
        except (KeyError, TypeError, ValueError) as error:
            raise TopidError(
                "That is no conversation's state. Pass the last turn's `state` as it is, or None to begin."
            ) from error


@dataclass(frozen=True)
class Step:
    """What the bot does about one request.

    - run: it serves the request.
    - ask: it puts `state.question`.
    - hold: it speaks, and whatever was open stays open.
    - decline, give_up, crisis: it does not serve the request. `give_up` is the second failure in a row.
    - next: the message is used up, and what it asked for now stands first in `state.waiting`.
    """

    kind: Literal["run", "ask", "hold", "decline", "give_up", "crisis", "next"]
    state: State
    say: str = ""
    buttons: tuple[dict[str, str], ...] = ()
    reply: Reply | None = None
    """How the message was read, if a question was open."""
    declined: tuple[Request, ...] = ()


def is_failure(request: Request) -> bool:
    """Whether the bot has failed the user, and not merely done as told or refused on purpose."""
    return request.kind == "lost" and request.reason in (None, "unmet", "no_request")


def as_previous(request: Request, judge: Judge) -> Previous | None:
    """What a follow-up would lean on. Small talk, answers and other follow-ups leave that as it was."""
    intent = request.intent
    is_topic = intent and judge.can_offer(intent) and "continues" not in request.assessment
    return Previous(request.text, intent) if intent and is_topic else None


def take_next(state: State) -> tuple[Request, State]:
    return state.waiting[0], replace(state, waiting=state.waiting[1:])


class Responder:
    def __init__(self, assessor: Assessor, options: ConversationOptions) -> None:
        self._assessor, self._judge, self._writer = assessor, assessor.judge, assessor.writer
        self._options, self._phrases = options, options.phrases
        options.check_routes(self._judge.model.intents, "handoff_intent")

    def respond(self, request: Request, state: State) -> Step:
        """`request` is the user's new message, or the one that `take_next` gave."""
        parts = [request.part(part) for part in request.assessment.get("parts", ())]
        if crisis := next((r for r in (request, *parts) if r.reason == "crisis" and not r.intent), None):
            return self._on_crisis(crisis, state)
        if request.reason == "crisis" and state.waiting:
            # The bot's own intent for it runs alone.
            state = replace(state, waiting=(), has_lapsed=True)
        if request.kind == "click":
            return self._on_click(request, state)
        if state.question:
            return self._on_reply(self._read_reply(request, state.question), request, state)
        if parts:
            return self._queue(parts, state)
        if "question" in request.assessment:
            return self._ask(Question.from_dict(request.assessment["question"]), request, state)
        if request.kind == "sure":
            return self._run(request, state)
        if request.reason == "wait":
            return Step("hold", state, self._phrases.wait.format())
        return self._decline(request, state)

    def drop_question(self, request: Request, state: State) -> Step:
        """The user has not answered the open question but moved on to `request`."""
        return Step(
            "next", replace(state, question=None, waiting=(request, *state.waiting)), reply=Reply("new")
        )

    def _run(self, request: Request, state: State) -> Step:
        intent = request.intent
        # Every request passes here before it runs, so no path can skip its confirmation.
        if intent and self._needs_consent(request, intent) and "chosen" not in request.assessment:
            return self._ask(self._question(request, [intent]), request, state)
        return Step(
            "run", replace(state, previous=as_previous(request, self._judge) or state.previous, failures=0)
        )

    def _needs_consent(self, request: Request, intent: str) -> bool:
        return self._judge.needs_confirming(intent) or "in_doubt" in request.assessment

    def _ask(self, question: Question, about: Request, state: State) -> Step:
        identity = f"{about.source} {about.span} {question}".encode(errors="replace")
        question_id = hashlib.blake2s(identity, digest_size=4).hexdigest()
        asked = OpenQuestion(question_id, question, about)
        return Step("ask", replace(state, question=asked), question.text, self._buttons(asked))

    def _decline(self, request: Request, state: State) -> Step:
        step = Step("decline", state, request.assessment["unmet"], declined=(request,))
        if not is_failure(request):
            return step
        if state.failures + 1 < MAX_FAILURES:
            return replace(step, state=replace(state, failures=state.failures + 1))
        state = replace(state, failures=0)
        if handoff := self._options.handoff_intent:
            option = Option(handoff, self._writer.label(handoff, self._options))
            offer = Question(self._phrases.offer_person.format(), (option,), protocol.HANDOFF)
            return replace(self._ask(offer, replace(request, entities=[]), state), declined=(request,))
        if offerable := list(filter(self._judge.can_offer, self._judge.model.intents)):
            return replace(
                step, kind="give_up", state=state, say=self._writer.can_do(offerable, self._options)
            )
        return step

    def _on_crisis(self, request: Request, state: State) -> Step:
        """Nothing else is asked or run now. What was waiting gets a word in a later turn."""
        route = self._options.crisis_intent
        waiting = (replace(request, entities=[]).meaning(route, is_chosen=True),) if route else ()
        has_lapsed = state.has_lapsed or bool(state.waiting)
        after = replace(state, question=None, waiting=waiting, has_lapsed=has_lapsed, failures=0)
        reply = Reply("new") if state.question else None
        return Step("crisis", after, request.assessment["unmet"], reply=reply, declined=(request,))

    def _queue(self, parts: Sequence[Request], state: State) -> Step:
        """Name at once what cannot be served, and let the rest wait their turn."""
        declined = tuple(part for part in parts if part.kind == "lost")
        served = [part for part in parts if part.kind != "lost"]
        state = replace(
            state,
            waiting=(*served[:MAX_REQUESTS], *state.waiting),
            has_lapsed=state.has_lapsed or len(served) > MAX_REQUESTS,
        )
        say = " ".join(dict.fromkeys(part.assessment["unmet"] for part in declined))
        return Step("next", state, say, declined=declined)

    def _on_click(self, request: Request, state: State) -> Step:
        if asked := state.question:
            replies = [*(Reply("chosen", (o.intent,)) for o in asked.question.options), Reply("neither")]
            for button, reply in zip(self._buttons(asked), replies, strict=True):
                if protocol.read_click(button["payload"]) == protocol.read_click(request.text):
                    return self._on_reply(reply, request, state)
        return Step("hold", state, self._phrases.closed.format())

    def _read_reply(self, request: Request, asked: OpenQuestion) -> Reply:
        # With no candidates it is Rasa's /intent: the user has said exactly what they want.
        is_command = request.kind == "sure" and not request.intent
        if is_command or request.kind == "too_long" or request.reason == "crisis":
            return Reply("new")
        reply = read_reply(
            self._analysed(request), asked.question, asked.about.text, self._judge, self._options
        )
        again = {option["intent"] for option in request.assessment.get("question", {}).get("options", ())}
        if reply.kind == "new" and again == {option.intent for option in asked.question.options}:
            reply = Reply("unclear")
        stalls = asked.stalls + ("unclear",) * ("narrowed" in asked.about.assessment)
        if reply.kind in ("wait", "asks_back") and stalls.count(reply.kind) >= _MAX_STALLS[reply.kind]:
            reply = Reply("unclear")
        if reply.kind == "unclear" and stalls.count("unclear") >= _MAX_STALLS["unclear"]:
            reply = Reply("neither")
        return reply

    def _on_reply(self, reply: Reply, answer: Request, state: State) -> Step:
        logger.debug("The reply is read as %s %s", reply.kind, reply.intents)
        asked = state.question
        assert asked is not None
        if reply.kind == "new":
            return self.drop_question(answer, state)
        if reply.kind in _MAX_STALLS and not reply.intents:
            return self._stall(reply, asked, state)
        state = replace(state, question=None)
        if reply.kind == "cancel" or (reply.kind == "neither" and self._only_sought_consent(asked)):
            return Step("next", state, self._phrases.cancelled.format(), reply=reply)
        rest = [answer.part(self._assessor.describe_part(verdict)) for verdict in reply.rest]
        step = self._queue(rest, state)
        waiting = (*self._answered(reply, answer, asked), *step.state.waiting)
        return replace(step, state=replace(step.state, waiting=waiting), reply=reply)

    def _stall(self, reply: Reply, asked: OpenQuestion, state: State) -> Step:
        state = replace(state, question=replace(asked, stalls=(*asked.stalls, reply.kind)))
        if reply.kind == "wait":
            return Step("hold", state, self._phrases.wait.format(), reply=reply)
        is_known = all(option.intent in self._judge.model.intents for option in asked.question.options)
        if reply.kind == "asks_back" and is_known:
            say = self._writer.explain(asked.question, self._options)
        else:
            say = self._phrases.ask_again.format(question=asked.question.text)
        return Step("hold", state, say, self._buttons(asked), reply)

    def _only_sought_consent(self, asked: OpenQuestion) -> bool:
        """Then "no" means that the user does not want it done, and not that the bot has misunderstood."""
        first, *others = asked.question.options
        return asked.question.source == protocol.HANDOFF or (
            not others and self._needs_consent(asked.about, first.intent)
        )

    def _answered(self, reply: Reply, answer: Request, asked: OpenQuestion) -> list[Request]:
        """The request that was asked about, as the reply has settled it."""
        about = asked.about
        if reply.kind == "neither":
            words = after_neither(self._analysed(about), asked.question, self._options)
            return [_unmet(about, words, refused=[option.intent for option in asked.question.options])]
        about = about.adding(self._reply_entities(reply, answer, asked.question))
        if reply.kind == "unclear":
            return [
                replace(about, assessment=asking(self._question(about, reply.intents)) | {"narrowed": True})
            ]
        return [
            about.meaning(intent, is_chosen=reply.kind == "chosen")
            if intent in self._judge.model.intents  # a redeploy may have removed it
            else _unmet(about, self._phrases.unmet_unnamed.format(), refused=reply.intents)
            for intent in reply.intents
        ]

    def _reply_entities(self, reply: Reply, answer: Request, question: Question) -> list[EntityData]:
        """The entities that a reply adds: the $77 of "the first, $77", but not the 2 of "2"."""
        if not answer.entities:
            return []
        words = self._options.reply_words
        lists = (words.first, words.second, words.third, words.fourth, words.last, words.both, words.filler)
        pointing = _words(" ".join(entry for entries in lists for entry in entries))
        chosen = {str(n): o.label for n, o in enumerate(question.options, 1) if o.intent in reply.intents}
        chosen_words = _words(" ".join(chosen.values()))
        other_words = _words(" ".join(option.label for option in question.options)) - chosen_words
        # Digits are a value if the reply names its choice in words, and they are not that choice's number.
        is_named = bool(_words(answer.text) & chosen_words - pointing)
        further = [entity for verdict in reply.rest for entity in standing(answer.entities, verdict.clause)]
        kept = []
        for entity in standing(answer.entities, self._analysed(answer).whole):
            said = _words(answer.text[slice(*span_of(entity) or (0, 0))])
            is_value = is_named and all(map(str.isdigit, said)) and said.isdisjoint(chosen)
            is_pointer = bool(said) and ((said <= pointing and not is_value) or said <= other_words)
            if not is_pointer and entity not in further:
                kept.append(entity)
        return kept

    def _question(self, request: Request, intents: Sequence[str]) -> Question:
        return self._writer.ask(self._analysed(request).whole, intents, self._options)

    def _buttons(self, asked: OpenQuestion) -> tuple[dict[str, str], ...]:
        titles = [option.label for option in asked.question.options]
        if len(titles) == 1:
            titles, way_out = [self._phrases.yes.format()], self._phrases.no
        else:
            way_out = self._phrases.exit if len(titles) == 2 else self._phrases.exit_many
        options: list[tuple[int | str, str]] = [*enumerate(titles, 1), (protocol.EXIT, way_out.format())]
        return tuple({"title": title, "payload": protocol.payload(asked.id, key)} for key, title in options)

    def _analysed(self, request: Request) -> Message:
        return request.message or self._judge.model.analyser.analyse(request.text)


def _unmet(request: Request, words: str, *, refused: Sequence[str]) -> Request:
    assessment = {"kind": "lost", "reason": "unmet", "unmet": words, "refused": list(refused)}
    return replace(request, assessment=assessment)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[$€£]?\w+", text.casefold()))
