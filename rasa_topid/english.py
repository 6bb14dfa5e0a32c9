"""Facts of English that need no lexicon: closed word classes, contractions and articles."""

import re


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ARTICLES = words("a an the")
PARTICLES = words("up down off on out in back over")
PREPOSITIONS = words(
    "of for from with without by via at in on into onto about after before during between through under "
    "per than as near using within until against around outside"
)
# One letter for each class, for `questions.sentence`.
CLOSED_CLASSES = {
    word: letter
    for letter, members in {
        "I": PREPOSITIONS | words("regarding towards among"),
        "b": words("by via per"),
        "D": ARTICLES | words("some any another this that these those all every each"),
        "P": words("my our"),
        "Y": words("your"),
        "T": words("to"),
        "B": words("am is are was were be been being"),
        "X": words("do does did"),
        "M": words("can could will would should shall may might must"),
        "H": words("have has had"),
        "n": words("not never"),
        "i": words("i we"),
        "y": words("you"),
        "m": words("me us"),
        "o": words("it they them he she him her his their its there anything everything anyone one mine"),
        "L": words("something someone somebody"),
        "W": words("what which who where when why how"),
        "C": words("and or"),
        "S": words("but if because so since while although whether unless though"),
        "R": words("please kindly now still yet just also again really ever"),
    }.items()
    for word in members
}
FUNCTION_WORDS = frozenset(CLOSED_CLASSES) | words(
    "want need like wish know tell show give get help ask more info information details let explain describe"
)
"""Words that any request may have, and that say nothing of its subject."""
POINTERS = words("it they them he she him her his their this that these those")
"""Words that mean something only after an earlier message."""
NEED_MORE_THAN_AN_OBJECT = words("put turn keep bring let switch")
"""Verbs that mean little without what follows their object: "put money", "turn the heating"."""
DATES = words(
    "today tomorrow yesterday tonight monday tuesday wednesday thursday friday saturday sunday january "
    "february april june july august september october november december"
)
# Everyday words that lemminflect's tables lack.
EVERYDAY = DATES | words(
    "hi hello hey bye goodbye thanks yes yeah yep no nope ok okay two three four five six seven eight "
    "nine ten app apps info wifi ad ads lab labs bot max gym website offline inbox signup playlist podcast"
)
OBSCENE = re.compile(
    r"\b(?:\w*(?:fuck|shit|bitch|asshole|porn)\w*|(?:cunt|dick|cock|bastard|whore|slut|idiot|moron)s?"
    r"|nigg\w+|fag\w*|retard\w*|ass|arse|crap\w*|damn\w*|bloody|stupid|wtf)\b",
    re.IGNORECASE,
)

_MASS_NOUNS = words(
    "access accommodation advice assistance baggage bread cash cashback coffee content cover coverage credit "
    "data electricity equipment evidence feedback food fraud fuel furniture gas health help history "
    "income information info insurance interest internet jewelry knowledge laundry leave life luggage mail "
    "maintenance media merchandise milk money music news nutrition oil petrol postage privacy progress proof "
    "research safety security software storage stuff support tea traffic transport transportation travel "
    "water wifi wi-fi work maths math billing checking parking roaming shipping voicemail delivery cleaning "
    "training funding pricing housing people staff"
)
# Spellings that examples typed in lower case cannot show.
SPELLINGS = {word.lower(): word for word in words("ID PIN SIM SMS ATM PDF FAQ TV UK USA Wi-Fi English")}

_NEGATED = {"can't": "can", "cant": "can", "cannot": "can", "won't": "will", "wont": "will", "ain't": "is"}
_NEGATION = re.compile(r"(do|does|did|is|are|was|were|has|have|had|could|would|should)n'?t")
_CLITIC = re.compile(r"(i|you|we|they|it|that|there|what|where|when|who|how|why)'(m|re|ve|ll|d|s)")
_CLITICS = {"m": "am", "re": "are", "ve": "have", "ll": "will", "d": "would", "s": "is"}
_RUN_TOGETHER = {
    "whats": "what is",
    "wheres": "where is",
    "hows": "how is",
    "whos": "who is",
    "thats": "that is",
    "theres": "there is",
    "u": "you",
    "im": "i am",
    "ive": "i have",
    "wanna": "want to",
    "n't": "not",
    "pls": "please",
    "plz": "please",
}
_VOWEL_SOUND = re.compile(
    r"(?!uni[^mn]|unan|us[eua]|ut[ie]|ur[ia]|eu|one\b|once)[aeiou]|hour|hon[eo]|heir|8|1[18]\b"
)


def spelt_out(word: str) -> list[str]:
    """A lower-case word's parts: "don't" is "do" and "not"."""
    if word in _NEGATED:
        return [_NEGATED[word], "not"]
    if match := _NEGATION.fullmatch(word):
        return [match[1], "not"]
    if match := _CLITIC.fullmatch(word):
        return [match[1], _CLITICS[match[2]]]
    return _RUN_TOGETHER.get(word, word).split() or [word]


def negated(auxiliary: str) -> str:
    return {"can": "can't", "will": "won't"}.get(auxiliary, f"{auxiliary}n't")


def indefinite_article(phrase: str) -> str:
    """ "A" or "an", by sound: "an hour", "a user", "an SMS", "a SIM"."""
    word = re.split(r"[\s-]", phrase)[0]
    if word.isupper() and word[0].isalpha() and not re.match("[^AEIOU]{1,2}[AEIOU][^AEIOU]", word):
        return "an" if word[0] in "AEFHILMNORSX" else "a"
    return "an" if _VOWEL_SOUND.match(word.lower()) else "a"


def is_mass(noun: str) -> bool:
    return noun in _MASS_NOUNS or noun.endswith(("ness", "ware"))
