"""An intent's name, read as one more example: `card_not_working` is "card is not working"."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rasa_topid import english, lexicon
from rasa_topid.questions.phrasing import rules
from rasa_topid.questions.phrasing.description import Description
from rasa_topid.questions.phrasing.idioms import idioms
from rasa_topid.questions.phrasing.names import REQUEST_VERBS, Name, split_name
from rasa_topid.questions.phrasing.noun_phrases import ASPECTS
from rasa_topid.questions.phrasing.sentence import CONTENT, Clause, Token, letters, settle
from rasa_topid.questions.phrasing.usage import IntentUsage


def _saying(words: str) -> Description:
    return Description("action", verb="say", tail=words)


# Rasa's customary names for small talk, which has no object for a rule to find.
_CUSTOMARY = {
    name: description
    for names, description in {
        "greet greeting greetings hello": _saying("hello"),
        "goodbye bye": _saying("goodbye"),
        "thank thanks thankyou": _saying("thank you"),
        "affirm yes": _saying("yes"),
        "deny no negate": _saying("no"),
        "maybe unsure": _saying("that you aren't sure"),
        "dontcare": _saying("that you don't mind"),
        "moodgreat": _saying("that you feel great"),
        "moodunhappy": _saying("that you feel unhappy"),
        "praise compliment": Description("action", verb="give", tail="a compliment"),
        "explain": Description("action", verb="have", tail="that explained"),
        "handoff humanhandoff human": Description("action", verb="talk to", determiner="a", head="person"),
        "contact contactus": Description("action", verb="contact", tail="us"),
        "botchallenge": Description("clause", tail="whether I am a bot"),
        "help": Description("clause", tail="what I can do"),
        "stop": Description("action", verb="stop"),
        "repeat": Description("action", verb="hear", tail="that again"),
    }.items()
    for name in names.split()
}
_VERBS_THAT_MAY_COME_LAST = english.words("change update set remove reset delete cancel convert add mute")
_INTO = {
    "set": ("add", "to"),
    "add": ("add", "to"),
    "remove": ("remove", "from"),
    "delete": ("delete", "from"),
}
_KINDS = {"V": "action", "W": "clause", "B": "clause", "X": "clause"}


def customary(intent: str, name: Name) -> Description | None:
    return _CUSTOMARY.get("".join(split_name(intent))) or _CUSTOMARY.get("".join(name.words))


def name_descriptions(name: Name, usage: IntentUsage) -> list[Description]:
    """The descriptions that keep all of the name."""

    def literal(words: Sequence[str]) -> list[Description]:
        return list(_word_for_word(words, usage)) if words else []

    # In `email_add_contact`, the first word only says where the intent belongs.
    is_filed = len(name.words) > 2 and name.words[1] in REQUEST_VERBS and name.words[0] not in REQUEST_VERBS
    found = list(idioms(name.words, usage, literal)) or literal(name.words)
    return found or ([one for one in literal(name.words[1:]) if one.verb] if is_filed else [])


def _word_for_word(words: Sequence[str], usage: IntentUsage) -> Iterator[Description]:
    if len(words) > 1 and all(map(lexicon.is_plural, words)):
        *others, last = words
        yield Description("topic", head=f"{', '.join(others)} and {last}", plural=True)
        return
    for clause in _readings(words, usage):
        needed = {token.stem for token in clause[clause[0].letter == "V" :] if token.letter in CONTENT}
        for description in rules.descriptions(clause, usage):
            said = {lexicon.stem(word) for word in english.unspelt(description.text)}
            is_topic_question = (
                clause[0].word == "what" and "B" in letters(clause) and description.kind == "topic"
            )
            if needed <= said and (
                description.kind == _KINDS.get(clause[0].letter, "topic") or is_topic_question
            ):
                yield description


def _readings(words: Sequence[str], usage: IntentUsage) -> Iterator[Clause]:
    """The name in the shapes of an example."""
    tokens = settle([Token(word, _letter(word, usage)) for word in words])
    if words[0] == "to" and tokens[1:]:
        yield (replace(tokens[1], letter="V"), *tokens[2:])
        return
    if tokens[-1].letter == "W":
        tokens = (tokens[-1], *tokens[:-1])
    shape, first, last = letters(tokens), tokens[0], tokens[-1]
    if shape.startswith("VU") and (
        last.stem in ASPECTS or last.letter == "E" or _is_compound_noun(tokens, usage)
    ):
        tokens = (Token(f"{first.word}-{tokens[1].word}", "N"), *tokens[2:])
        shape, first, last = letters(tokens), tokens[0], tokens[-1]
    if first.letter in "WBX":
        yield from _question_readings(tokens, usage)
    elif action := _as_action(tokens, usage):
        yield _into_container(_in_usual_number(action, usage), usage)
    elif match := re.fullmatch(r"([JEGN]*N(?:IN+)?)(n.+|E.*|G.+|ITV.*|J)", shape):
        if match[2] != "J" or "VERB" not in lexicon.readings(last.word):
            yield _as_problem(tokens, match.end(1))
    elif shape.startswith("VN"):
        yield (Token(lexicon.inflect(first.word, "VBG"), "N"), *tokens[1:])
    elif match := re.fullmatch(r"(N+)(JN+)", shape):
        yield (*tokens[match.end(1) :], Token("for", "I"), *tokens[: match.end(1)])
    elif re.fullmatch("N+IN+N", shape) and last.stem in ("fee", "charge", "cost", "limit"):
        yield (last, Token("for", "I"), *tokens[:-1])
    elif re.fullmatch("NN+", shape) and first.stem in ("problem", "issue"):
        yield (first, Token("with", "I"), *tokens[1:])
    elif shape == "NN" and not last.word.isalpha() and "-" not in last.word:
        yield (last, first)
    elif last.letter in "NG":
        nouns = (*tokens[:-1], replace(last, letter="N"))
        yield _in_usual_number(nouns, usage) if len(nouns) == 1 else nouns


def _letter(word: str, usage: IntentUsage) -> str:
    known = lexicon.readings(word)
    if word in english.CLOSED_CLASSES:
        return english.CLOSED_CLASSES[word]
    if "VERB" in known and lexicon.verb_form(word) in "EG" and (word.endswith("ed") or "NOUN" not in known):
        return lexicon.verb_form(word)
    as_adjective, as_noun = (usage.bot.times_as(lexicon.stem(word), letter) for letter in "JN")
    if "ADJ" in known and ("NOUN" not in known or as_adjective > as_noun):
        return "J"
    if "NOUN" in known or not known:
        return "N"
    return "V" if "VERB" in known else "R"


def _is_compound_noun(tokens: Clause, usage: IntentUsage) -> bool:
    as_noun = usage.count(lexicon.stem(f"{tokens[0].word}-{tokens[1].word}"))
    return len(tokens) == 2 and as_noun > usage.times_as(tokens[0].stem, "V")


def _as_action(tokens: Clause, usage: IntentUsage) -> Clause | None:
    """The name with its verb first, if it has one at either end."""
    (first, *rest), (*others, last) = tokens, tokens
    if first.letter == "V" and letters(rest[:1]) == "U":
        return tokens
    if letters(rest[-1:]) == "E":
        return None
    if not rest:
        return (first, Token("something", "o")) if first.letter == "V" else None
    if _leads_as_verb(first, rest, usage):
        return settle([Token(lexicon.inflect(first.word, "VB"), "V"), *map(_as_noun, rest)])
    if not re.fullmatch("[JG]*N+(?:CN)?", letters(others)):
        return None
    if last.word in _VERBS_THAT_MAY_COME_LAST:
        return (Token(last.word, "V"), *others)
    if (compound := tuple(last.word.split("-"))) in english.COMPOUNDS and usage.requests(compound[0]):
        return (Token(compound[0], "V"), Token(compound[1], "U"), *others)
    if last.stem not in ASPECTS and (verb := _verb_within(last, others, usage)):
        return (Token(verb, "V"), *others)
    return (Token("turn", "V"), last, *others) if last.letter == "U" and usage.count("turn") else None


def _verb_within(noun: Token, others: Sequence[Token], usage: IntentUsage) -> str | None:
    """`seat_selection` is to select a seat, if the examples ask for that."""
    stems = {token.stem for token in others}
    verbs = Counter(
        clause[match.start()].stem
        for clause in usage.clauses
        for match in re.finditer("VU?[DP]?[JN]*N", letters(clause))
        if any(token.stem in stems for token in clause[match.start() + 1 : match.end()])
    )
    fitting = (
        verb
        for verb, times in verbs.items()
        if noun.word.startswith(verb[: max(4, len(verb) - 1)]) and times >= min(2, len(usage.examples) / 8)
    )
    is_advice = noun.stem in ("suggestion", "recommendation")
    return None if is_advice or noun.letter == "E" else next(fitting, None)


def _as_noun(token: Token) -> Token:
    return (
        replace(token, letter="N")
        if token.letter in "VZ" and "NOUN" in lexicon.readings(token.word)
        else token
    )


def _leads_as_verb(word: Token, rest: Sequence[Token], usage: IntentUsage) -> bool:
    known = lexicon.readings(word.word)
    form = lexicon.verb_form(word.word)
    if (
        ("VERB" not in known and not usage.times_as(word.stem, "V"))
        or form in "EZ"
        or word.letter not in CONTENT
    ):
        return False
    if letters(rest[:1]) in ("P", "D", "T"):
        return True
    if not usage.requests(word.stem) and word.stem not in REQUEST_VERBS and usage.times_as(word.stem, "N"):
        return False
    if re.search("^C|n|E$|E[IR]|G$", letters(rest)) or word.word in ("pending", "missing"):
        return False
    if form == "G":
        return "NOUN" not in known and (word.stem in REQUEST_VERBS or _governs(word, rest, usage) > 0)
    if known.keys() == {"VERB"} or _governs(word, rest, usage):
        # "Accept reservations" is what a restaurant does, not what the customer would like to.
        return 2 * usage.requests(word.stem) >= usage.count(word.stem) or word.word in REQUEST_VERBS
    is_mostly_a_noun = usage.times_as(word.stem, "N") > 2 * usage.times_as(word.stem, "VGE")
    return word.word in REQUEST_VERBS and not is_mostly_a_noun and not rest[-1].word.endswith("ing")


def _governs(verb: Token, others: Sequence[Token], usage: IntentUsage) -> int:
    """How much more often the examples have "dispute a charge" than "transfer fee"."""
    stems = {token.stem for token in others if token.letter in CONTENT + "U"}
    votes = 0
    for clause in usage.clauses:
        for at in (at for at, token in enumerate(clause) if token.stem == verb.stem):
            following = [token.stem in stems and token.letter in "NU" for token in clause[at + 1 : at + 5]]
            is_adjacent = any(token.stem in stems for token in clause[at + 1 : at + 2])
            is_two_verbs = is_adjacent and letters(clause[at + 2 : at + 3]) in ("D", "P")
            is_led = (
                not is_adjacent
                or verb.stem in REQUEST_VERBS
                or letters(clause[:at]).endswith(("T", "i", "y"))
            )
            if clause[at].letter in "VG" and any(following) and is_led and not is_two_verbs:
                votes += 1
            elif is_adjacent:
                votes -= 1
    return max(votes, 0)


def _in_usual_number(action: Clause, usage: IntentUsage) -> Clause:
    """`light_on` turns on the lights, if that is what the examples say."""
    *others, last = action
    if last.letter != "N" or lexicon.is_plural(last.word):
        return action
    plural = lexicon.plural(last.word)
    return (
        (*others, replace(last, word=plural))
        if usage.words[plural] > 2 * usage.words[last.word] and action[0].word != "get"
        else action
    )


def _into_container(action: Clause, usage: IntentUsage) -> Clause:
    """`calendar_remove` removes something from the calendar, if the examples often say "on my calendar"."""
    verb, *thing = action
    if verb.word not in _INTO or not re.fullmatch("N+", letters(thing)):
        return action
    places = [
        bool(re.search("[ITU][DP]?[JN]*$", letters(clause[:at])))
        for clause in usage.bot.clauses
        for at, token in enumerate(clause)
        if token.stem == thing[-1].stem and letters(clause[at + 1 : at + 2]) != "N"
    ]
    if sum(places) < max(0.4 * len(places), 3):
        return action
    word, preposition = _INTO[verb.word]
    if usage.words[plural := lexicon.plural(thing[-1].word)] > 1:
        thing[-1] = replace(thing[-1], word=plural)
    return (Token(word, "V"), Token("something", "o"), Token(preposition, "I"), Token("my", "P"), *thing)


def _as_problem(tokens: Clause, subject_end: int) -> Clause:
    state = [replace(token, letter="J") if token.word == "about" else token for token in tokens[subject_end:]]
    if letters(state[:2]) == "nN" and "VERB" in lexicon.readings(state[1].word):
        state[1] = replace(state[1], letter=lexicon.verb_form(state[1].word))
    return (*tokens[:subject_end], Token("is", "B"), *state)


def _question_readings(tokens: Clause, usage: IntentUsage) -> Iterator[Clause]:
    asked, *rest = tokens
    if asked.word == "how" and letters(rest) == "J":
        yield (*tokens, Token("is", "B"), Token("something", "o"))
    elif (
        asked.letter == "W"
        and rest
        and "T" not in letters(rest)
        and (action := _as_action(tuple(rest), usage))
    ):
        need = (Token("i", "i"), Token("need", "V")) if asked.word == "why" else ()
        yield (asked, *need, Token("to", "T"), *action)
    else:
        is_verb = (
            before.letter in "iyT" and "VERB" in lexicon.readings(token.word) and token.letter in "NJ"
            for before, token in zip(tokens, rest, strict=False)
        )
        yield (
            asked,
            *(
                replace(token, letter="V") if verb else token
                for token, verb in zip(rest, is_verb, strict=True)
            ),
        )
