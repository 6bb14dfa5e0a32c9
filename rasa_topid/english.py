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
# The letters are explained in `sentence`.
CLOSED_CLASSES = {
    word: letter
    for letter, members in {
        "I": PREPOSITIONS,
        "D": ARTICLES | words("some any another this that these those all every each"),
        "P": words("my our your"),
        "T": words("to"),
        "B": words("am is are was were be been being"),
        "X": words("do does did"),
        "M": words("can could will would should shall may might must"),
        "H": words("have has had"),
        "n": words("not never"),
        "i": words("i we"),
        "y": words("you u"),
        "m": words("me us"),
        "o": words("it they them he she him there something anything everything someone anyone one mine"),
        "W": words("what which who where when why how"),
        "C": words("and or"),
        "J": words("due"),
        "S": words("but if because so since while although whether unless though"),
        "R": words(
            "please kindly today tomorrow yesterday tonight now still yet just also again really ever"
        ),
    }.items()
    for word in members
}

# Everyday words that lemminflect's tables lack.
EVERYDAY = words("hi hello hey bye goodbye thanks yes yeah yep no nope ok okay app apps info wifi")

MASS_NOUNS = words(
    "access accommodation advice assistance baggage bread cash cashback coffee content cover coverage credit "
    "data electricity equipment evidence feedback food fraud fuel furniture gas health help history immunity "
    "income information info insurance interest internet jewelry knowledge laundry leave life luggage mail "
    "maintenance media merchandise milk money music news nutrition oil petrol postage privacy progress proof "
    "research safety security software storage stuff support tea traffic transport transportation travel "
    "water weather wifi work maths math billing checking parking roaming shipping voicemail wi-fi takeaway "
    "delivery cleaning"
)
# There is one of each: "the weather", never "a weather".
ONE_OF_A_KIND = words(
    "timezone weather news radio internet volume traffic temperature app time date menu warranty calculator "
    "printer newsletter website"
)
TIME_NOUNS = words("time minute hour day week weekend month year morning afternoon evening night noon date")
# Verbs with a particle that are also nouns: "top up" and "a top-up".
COMPOUNDS = frozenset(
    tuple(compound.split("-"))
    for compound in words(
        "top-up sign-up sign-in log-in check-in check-out set-up pick-up follow-up carry-on back-up drop-off "
        "add-on opt-out log-out  sign-out"
    )
)

# Spellings that examples typed in lower case cannot show.
SPELLINGS = {
    re.sub("[-_]", "", name.lower()): name.replace("_", " ")
    for name in words(
        "Google PayPal Mastercard Amex Apple_Pay Google_Pay Apple_Watch Facebook Twitter Instagram WhatsApp "
        "YouTube Netflix Spotify Uber Android iPhone iPad Microsoft Gmail Alexa Bluetooth Wi-Fi COVID "
        "English Spanish French German to-do"
    )
}
_SPELT = re.compile("|".join(spelt for spelt in SPELLINGS.values() if not spelt.isalpha()))

_NEGATED = {"can't": "can", "cant": "can", "cannot": "can", "won't": "will", "wont": "will", "ain't": "is"}
_NEGATION = re.compile(r"(do|does|did|is|are|was|were|has|have|had|could|would|should)n'?t")
_CLITIC = re.compile(r"(i|you|we|they|it|that|there|what|where|when|who|how|why)'(m|re|ve|ll|d|s)")
_CLITICS = {"m": "am", "re": "are", "ve": "have", "ll": "will", "d": "would", "s": "is"}
_RUN_TOGETHER = {
    "whats": "what is",
    "wheres": "where is",
    "hows": "how is",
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


def unspelt(text: str) -> list[str]:
    """The text's words as tokens have them: in lower case, with "Apple Pay" as one."""
    return _SPELT.sub(lambda match: re.sub("[- ]", "", match[0]), text).lower().split()


def indefinite_article(phrase: str) -> str:
    """ "A" or "an", by sound: "an hour", "a user", "an SMS", "a SIM"."""
    word = re.split(r"[\s-]", phrase)[0]
    if word.isupper() and word[0].isalpha() and not re.match("[^AEIOU]{1,2}[AEIOU][^AEIOU]", word):
        return "an" if word[0] in "AEFHILMNORSX" else "a"
    return "an" if _VOWEL_SOUND.match(word.lower()) else "a"


def is_mass(noun: str) -> bool:
    return noun in MASS_NOUNS or noun.endswith(("ness", "ware"))
