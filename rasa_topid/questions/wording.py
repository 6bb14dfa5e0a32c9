"""Everything that a builder can reword. It is applied when asking, so an edit retrains nothing."""

from collections.abc import Collection, Sequence
from string import Formatter
from typing import Any

from rasa_topid import english
from rasa_topid.errors import TopidError
from rasa_topid.intents.costs import MAX_OPTIONS
from rasa_topid.options import Field, ModelField, Options, root_validator, suggestion, validator
from rasa_topid.questions.question import MAX_LABEL

MAX_TEXT = 1000
_BUTTONS = ("exit", "exit_many", "yes", "no")
# What a bot in another language must translate. The rest belong to composed questions and named requests,
# which such a bot does not get, or have a stand-in.
_SPOKEN_IN_ANY_LANGUAGE = english.words(
    "exit exit_many yes no ask_again closed cancelled rephrase request_again too_long unmet_unnamed "
    "unmet_part_unnamed ask_label either"
)
_STAND_INS = {
    "ruled_out": "cancelled",
    "no_request": "rephrase",
    "crime": "unmet_unnamed",
    "can_do": "ask_label",
}
_WORDLESS = {"wait": "OK.", "explain": "{examples}\n{question}"}


class _Group(Options):
    """Nested options, where a misspelt name gets a suggestion too."""

    @root_validator(pre=True)
    def _names_are_known(cls, values: dict[str, Any]) -> dict[str, Any]:  # noqa: N805
        for name in sorted(values.keys() - cls.__fields__.keys(), key=str):
            raise ValueError(f"it has no '{name}'. {suggestion(str(name), list(cls.__fields__))}".rstrip("."))
        return values


class Phrases(_Group):
    """Every fixed phrase. Fill one with `str.format`. An override may use only its default's fields."""

    exit: str = "Neither"
    exit_many: str = "None of these"
    yes: str = "Yes"
    no: str = "No"
    ask_again: str = "Sorry, I need you to pick one. {question}"
    closed: str = "That question has closed. Tell me what you need and I'll help."
    cancelled: str = "No problem. Let me know if you need anything else."
    rephrase: str = "Sorry about that. Could you put it another way?"
    request_again: str = "You also asked for something else. Please send me that again."
    too_long: str = "That message is too long for me. Please keep it under {limit} characters."
    unmet: str = "I can't help you {requests}. Is there anything else I can do for you?"
    unmet_unnamed: str = "Sorry, I can't help with that. Is there anything else I can do for you?"
    unmet_part: str = "I can't help you {requests}."
    unmet_part_unnamed: str = "I can't help with the other part of your message."
    ruled_out: str = "OK, I won't do that."
    no_request: str = "I'm not sure what you'd like me to do. Could you tell me in a few words?"
    crisis: str = (
        "I'm so sorry you're facing this. If you or someone else is in danger, please call your local "
        "emergency number or a crisis line now. You don't have to deal with it alone."
    )
    crime: str = "Sorry, I can't help with that."
    wait: str = "Take your time."
    explain: str = "Here is an example of each:\n{examples}\n{question}"
    explain_option: str = '{label}: "{example}"'
    offer_person: str = "Sorry, I'm not getting this right. Would you like to talk to a person?"
    can_do: str = "Sorry, I'm not getting this right. You could try {options}."
    ask_action: str = "Would you like to {options}?"
    ask_topic: str = "Are you asking about {options}?"
    ask_clause: str = "Would you like to know {options}?"
    find_out: str = "find out"
    ask_about: str = "ask about"
    ask_kind: str = "Which {kind} {thing} would you like to {action}: {options}?"
    kind: str = "type of"
    ask_role: str = "{role} would you like to {action}: {options}?"
    ask_label: str = "Do you mean {options}?"
    quoted: str = '"{label}"'
    either: str = "{first} or {last}"
    either_question: str = "{first}, or {last}"
    # No question uses these two, but a config that sets them must still load.
    get_help: str = "get help with"
    example: str = 'something like "{label}"'

    @root_validator(pre=True)
    def _stay_in_one_language(cls, values: dict[str, Any]) -> dict[str, Any]:  # noqa: N805
        if not values.keys() >= _SPOKEN_IN_ANY_LANGUAGE:
            return values
        return {**_WORDLESS, **{name: values[other] for name, other in _STAND_INS.items()}, **values}

    @validator("*")
    def _can_be_filled(cls, phrase: str, field: ModelField) -> str:  # noqa: N805
        _check_text(phrase, MAX_LABEL if field.name in _BUTTONS else MAX_TEXT)
        allowed = _fields(field.default)
        used = _fields(phrase)
        for name in sorted(used - allowed):
            offer = " and ".join(f"{{{name}}}" for name in sorted(allowed)) or "no fields"
            raise ValueError(f"it uses {{{name}}}, but takes {offer}")
        for name in sorted(allowed & {"options", "label", "first", "last", "examples", "example"} - used):
            raise ValueError(f"it needs {{{name}}}, or the options would be lost")
        return phrase

    def untranslated(self) -> list[str]:
        """The phrases that a bot in another language has still to set."""
        return sorted(_SPOKEN_IN_ANY_LANGUAGE - self.__fields_set__)

    @property
    def can_compose(self) -> bool:
        """False where the phrases are translated and the frames of composed questions are still English."""
        return bool(self.untranslated()) or "ask_action" in self.__fields_set__

    def with_labels(self, phrase: str, labels: Sequence[str]) -> str:
        """The phrase, with the labels quoted as its options. A quoted question ends the sentence itself."""
        quoted = [self.quoted.format(label=label) for label in labels]
        text = phrase.format(options=self.one_of(quoted, are_quoted=True))
        return text[:-1] if text.endswith(('?"?', '?".')) else text

    def one_of(self, choices: Sequence[str], *, are_quoted: bool = False) -> str:
        """The choices as a list in a sentence: "a, b or c"."""
        *others, last = choices
        # A comma keeps "a lost or stolen card" in one piece.
        comma = "," * (not are_quoted and any(" or " in choice or " and " in choice for choice in choices))
        return self.either.format(first=", ".join(others) + comma, last=last) if others else last


def _list(entries: str) -> tuple[str, ...]:
    return tuple(entry.strip() for entry in entries.split(","))


class ReplyWords(_Group):
    """The words by which a typed reply is read. An override replaces its whole list."""

    yes: tuple[str, ...] = _list(
        "yes, yeah, yea, yep, yup, ya, y, sure, ok, okay, k, alright, all right, right, correct, exactly,"
        "indeed, absolutely, definitely, certainly, of course, that's it, that one, go ahead, go on, do it,"
        "please do, i do, i would, i am, it is, sounds good, perfect, you got it, spot on, why not, uh huh,"
        "i think so, i guess, affirmative, 👍, ✅"
    )
    no: tuple[str, ...] = _list(
        "no, nope, nah, n, not really, not quite, not exactly, not at all, not that, wrong, incorrect,"
        "negative, i don't, i don't think so, no way, 👎, ❌"
    )
    neither: tuple[str, ...] = _list(
        "neither, none, nothing like that, something else, something different, not those, not these,"
        "not either, not what i meant, not what i mean, not what i want, not what i asked, not what i need"
    )
    both: tuple[str, ...] = _list("both, all, each, everything, the two, all three, all four")
    cancel: tuple[str, ...] = _list(
        "never mind, nevermind, nvm, forget it, forget about it, forget that, cancel, stop, quit, exit,"
        "skip, leave it, drop it, doesn't matter, don't bother, don't worry, not now, maybe later, later,"
        "changed my mind, nothing, no need, that's all, that is all, nothing at all"
    )
    unsure: tuple[str, ...] = _list(
        "don't know, dunno, idk, not sure, no idea, unsure, maybe, either, any, whichever, what, huh, "
        "pardon, which, what's the difference, what do you mean, what is the difference, which is better, "
        "which is best, which one is better, which should i, what do you recommend, what do you suggest, "
        "can't decide, don't understand, come again, hold on, hang on, one sec, one second, one moment, just "
        "a sec, just a second, just a moment, let me think, let me check, are you there, are you still "
        "there, give me a second, give me a sec, give me a minute, give me a moment, one minute, a minute, "
        "a second, are you sure, is that all, one more question"
    )
    first: tuple[str, ...] = _list("1, first, 1st, one, a, former, number one, option one, option a, top one")
    second: tuple[str, ...] = _list("2, second, 2nd, two, b")
    third: tuple[str, ...] = _list("3, third, 3rd, three, c")
    fourth: tuple[str, ...] = _list("4, fourth, 4th, four, d")
    middle: tuple[str, ...] = _list("middle")
    last: tuple[str, ...] = _list("last, latter, final, bottom")
    other: tuple[str, ...] = _list("other, other one, others, rest")
    negation: tuple[str, ...] = _list(
        "not, don't want, don't need, don't mean, didn't mean, anything but, except, rather than, instead of,"
        "other than, nor, all but, everything but, not interested in, don't think, already have, already got"
    )
    correction: tuple[str, ...] = _list(
        "no wait, wait, actually, i mean, i meant, sorry, oops, make that, make it, scratch that, or rather,"
        "on second thought, on second thoughts"
    )
    joining: tuple[str, ...] = _list(
        "and, then, and then, also, plus, as well as, followed by, after that, &"
    )
    filler: tuple[str, ...] = _list(
        "the, a, an, one, ones, option, choice, number, please, pls, plz, thanks, thank you, thx, of, them,"
        "those, these, that, this, it, is, it's, that's, i, i'd, i'll, want, need, like, would, take, pick,"
        "choose, go with, let's, do, just, um, uh, er, hmm, oh, well, so, really, above, for, me, about,"
        "i'm, thing, things, too, i want to, i'd like to, i need to"
    )

    @validator("*", pre=True)
    def _one_word_is_a_list(cls, words: Any) -> Any:  # noqa: N805
        return [words] if isinstance(words, str | int) else words


class FixedQuestion(_Group):
    """The builder's own text for a set of intents. The buttons follow the order of `intents`."""

    intents: tuple[str, ...]
    text: str

    @validator("intents")
    def _fit_the_buttons(cls, intents: tuple[str, ...]) -> tuple[str, ...]:  # noqa: N805
        if not 1 <= len(set(intents)) == len(intents) <= MAX_OPTIONS:
            raise ValueError(f"name 1 to {MAX_OPTIONS} different intents")
        return intents

    @validator("text")
    def _can_be_sent(cls, text: str) -> str:  # noqa: N805
        return _check_text(text, MAX_TEXT)


class Wording(Options):
    """ClarificationPolicy's options."""

    labels: dict[str, str] = Field(default_factory=dict)
    titles: dict[str, str] = Field(default_factory=dict)
    """The title of a button in the domain that sends each intent. Labels come first."""
    questions: tuple[FixedQuestion, ...] = ()
    phrases: Phrases = Phrases()
    reply_words: ReplyWords = ReplyWords()

    @validator("*", pre=True)
    def _empty_means_default(cls, value: Any, field: ModelField) -> Any:  # noqa: N805
        return field.get_default() if value is None else value

    @validator("labels")
    def _fit_a_button(cls, labels: dict[str, str]) -> dict[str, str]:  # noqa: N805
        owners: dict[str, str] = {}
        for intent, label in labels.items():
            _check_text(label, MAX_LABEL, subject=f"the label of '{intent}'")
            if (owner := owners.setdefault(label.strip().casefold(), intent)) != intent:
                raise ValueError(f"'{owner}' and '{intent}' have the same label. Give each its own")
        return {intent: label.strip() for intent, label in labels.items()}

    @validator("questions")
    def _one_per_set(cls, questions: tuple[FixedQuestion, ...]) -> tuple[FixedQuestion, ...]:  # noqa: N805
        sets = [frozenset(question.intents) for question in questions]
        for repeated in (intents for intents in sets if sets.count(intents) > 1):
            raise ValueError(f"there are two questions for {', '.join(sorted(repeated))}. Keep one")
        return questions

    def check(self, intents: Collection[str]) -> None:
        """Refuse a label or question for an intent that is not among the bot's `intents`."""
        named = {
            "labels": list(self.labels),
            "questions": [intent for question in self.questions for intent in question.intents],
        }
        for option, names in named.items():
            for name in (name for name in names if name not in intents):
                raise TopidError(
                    f"Option '{option}' of ClarificationPolicy names '{name}', which is not an intent with "
                    f"examples. {suggestion(name, list(intents))}"
                )

    def question_for(self, intents: Collection[str]) -> FixedQuestion | None:
        return next((fixed for fixed in self.questions if set(fixed.intents) == set(intents)), None)


def _check_text(text: str, limit: int, *, subject: str = "it") -> str:
    if not text.strip():
        raise ValueError(f"{subject} is empty")
    if len(text) > limit:
        raise ValueError(f"{subject} has {len(text)} characters; the limit is {limit}")
    return text


def _fields(phrase: str) -> set[str]:
    try:
        parts = [part for part in Formatter().parse(phrase) if part[1] is not None]
    except ValueError:
        raise ValueError("it has a lone brace. Write {{ or }} to show one") from None
    return {
        f"{name}{f'!{conversion}' if conversion else ''}{f':{spec}' if spec else ''}"
        for _, name, spec, conversion in parts
    }
