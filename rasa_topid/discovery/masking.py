"""Hide secrets and private details: passwords, PINs, codes, tokens, e-mail addresses and long numbers."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

_FLAGS = re.IGNORECASE | re.VERBOSE
_DIGIT_WORD = "(?:zero|oh|one|two|three|four|five|six|seven|eight|nine|double|triple)"
_AMOUNT = r"(?: [$€£¥₹] \d{1,7} | [$€£¥₹]? \d{1,3} (?:,\d{3}){1,2} ) (?:\.\d\d?)? (?![-.,\s]?\d)"
_PRIVATE = re.compile(
    rf"""
      (?<![\w.%+'-]) [\w.%+'-]+ (?: \ ?[@＠]\ ? | \ ?[(\[]at[)\]]\ ? ) [\w-]+ (?: \.[\w-]+ )+
    | (?<![\w.%+'-]) [\w.%+'-]+ [@＠] [\w-]+
    | (?<![\w.%+'-]) [\w.%+'-]+ \ at\  [\w-]+ (?: \. | \ dot\  ) (?: com|org|net|edu|gov|co|io ) \b
    | \b [a-z]{{2}}\d\d \s? [a-z]{{4}} (?: \s?\d ){{6,}} [a-z\d]*       # an IBAN that names its bank
    | (?P<amount> {_AMOUNT} )
    | \d (?: [\s.,/()_\u2010-\u2015-]{{0,4}} \d ){{5,}} (?: [a-z]{{0,2}} \ ? \d )*
    | \b {_DIGIT_WORD} (?: [\s,-]{{1,2}} {_DIGIT_WORD} \b ){{3,}}
    """,
    _FLAGS,
)
# A short number is private only where the words before it say so.
_NAMED_NUMBER = re.compile(
    r"""
    \b (?: account | acct | card | policy | phone | number | no | ending | ends | digits | last\ (?:4|four) )
    (?: [\s:.#]{1,4} (?: is | are | was | were | in | with | of | be | it's | should | would ) ){0,3}
    [\s:.#,]{0,8} [a-z*-]{0,16}
    (?P<secret> (?= (?: [a-z-]{0,8} \d ){3} ) \d [a-z\d-]* )
    """,
    _FLAGS,
)
# Any part of a link but its host can be a key to something.
_LINK = re.compile(
    r"""
    (?<![\w.+-]) (?: [a-z][a-z\d+.-]{0,20}:// (?: (?P<login> [^\s/]{1,200} ) @ )? [^\s/?#|>]+
                   | (?: [a-z\d-]{1,60} \. ){1,5} [a-z]{2,12} (?::\d+)? (?= [/#] | \?\w+= ) )
    (?P<secret> [^\s|>]* )
    """,
    _FLAGS,
)

_WORD_SECRET = r"""
    pass\ ?(?:word|wrd|wd|code|phrase|key) | pa?ssw(?:or)?d | pwd? | secret(?:\ (?:word|key|answer))? | token
    | (?:api|access|private|licen[cs]e|recovery|product)[\ _-]?key | credentials | maiden\ name
    | (?:security|memorable)\ (?:answer|word) | (?:seed|recovery)\ (?:phrase|words)
"""
_CODE_SECRET = r"""
    [mt]?pin | [t]?otp | cv[cv]2? | csc | code | 2fa | mfa | tan | pass | log\ ?in | expir[ye]s? | exp
"""
_SPEAKS_OF_SECRET = re.compile(rf"(?<![a-z]) (?: {_WORD_SECRET} | {_CODE_SECRET} ) s? (?![a-z])", _FLAGS)
_INTRODUCES_SECRET = re.compile(
    rf"""
    (?P<changes> \b (?:change|set|reset|update|make)d? \s (?:\w+\s){{0,3}} )?
    (?<![a-z]) (?: (?P<word> {_WORD_SECRET} ) | pin | otp | code | pass )
    (?: \s (?:for|on|of|to|i|you|that|which) (?:\s[\w']+){{1,4}}? (?=\s(?:is|was)\b) )?
    (?: ["']? \s{{0,3}} [:=] | \s[-–]\s | ['’]s\b
      | ,?\s (?: is | was | are | it['’]?s | it\ (?:is|was) | (?:should|will)\ be )\b :?
      | (?(changes) \s (?:to|as)\b | (?!) ) )
    \s{{0,3}} (?: (?: now | still | just | actually | either | not ) \s )?
    """,
    _FLAGS,
)
_NAMED_AFTER = re.compile(
    rf"(?<!\S) (?P<secret> \S+ ) \s (?:is|was|as) \s (?:my|the|our) \s (?:\w+\s)? (?: {_WORD_SECRET} ) \b",
    _FLAGS,
)
_QUOTED = re.compile(r"""["“'‘`](?P<secret>[^\n]{1,100}?)["”'’`](?!\w)""")
_TOKEN = re.compile(r"\S+")
_EDGES = "\"'“”‘’()[]<>.,;:?!"
# Around a word such as "PIN", three digits are enough, however they are spaced.
_SHORT_NUMBER = re.compile(rf"(?P<amount> {_AMOUNT} | \b\d\d?:\d\d\b ) | \d (?: [\s/.,-]? \d ){{2,}}", _FLAGS)
_COUNT = re.compile(
    r"[$€£¥₹]?[\d.,:/-]+(st|nd|rd|th|[ap]m|k|x|fa|[gm]b|%|mins?|hrs?|-?digits?)?", re.IGNORECASE
)
_MASKED_ACCOUNT = re.compile("[A-Z]{2}[0x]{10,}")
"""Its country code stays, to show what it was."""
_RUNS = re.compile(r"\d+|[^\W\d_]+")
_ORDINARY = re.compile(
    r"""
      a|an|the|my|your|our|his|her|their|this|that|these|it|its|i|you|we|they|me|what|which|where|who|why|how
    | when|and|or|but|so|if|because|as|to|of|in|on|at|for|from|with|by|about|too|very|no|not|never|also|always
    | again|is|was|are|has|have|had|do|does|did|can|could|will|would|should|please|pls|thanks|help|there|here
    | now|still|wrong|right|correct|incorrect|invalid|valid|weak|strong|long|short|old|new|same|different|fine
    | ok|okay|good|bad|safe|secure|unsafe|lost|stolen|forgotten|broken|gone|due|out|up|down|sent|set|reset
    | known|unknown|blank|empty|something|anything|one|only|just|case|hard|easy|necessary|mandatory|get|log
    | login|access|continue|use
    | \w+['’](?:t|s|m|ve|d|ll|re) | [a-z]{3,}(?:ed|ing|ly)
    """,
    _FLAGS,
)
"""Words that follow "my password is" in a complaint. Any other word there is taken for the password."""
_LONGEST_PASSPHRASE = 24
"""Words. A wallet's recovery phrase has this many."""


def mask(text: str) -> str:
    """The text with private digits as 0 and private letters as x. Every character keeps its offset."""
    signs = list(text)
    for start, end in _details(text):
        signs[start:end] = (_blank(sign, sign) for sign in signs[start:end])
    rest = "".join(signs)
    # A password's punctuation is part of it.
    for start, end in _passwords(text):
        if _MASKED_ACCOUNT.fullmatch(rest, start, end):
            continue
        signs[start:end] = (_blank(sign, sign if sign.isspace() else "x") for sign in signs[start:end])
    return "".join(signs)


def _blank(sign: str, otherwise: str) -> str:
    return "0" if sign.isdigit() else "x" if sign.isalpha() else otherwise


def _details(text: str) -> Iterator[Span]:
    yield from (match.span() for match in _PRIVATE.finditer(text) if not match["amount"])
    yield from (match.span("secret") for match in _NAMED_NUMBER.finditer(text))
    for link in _LINK.finditer(text) if "/" in text or "?" in text or "#" in text else ():
        yield from (link.span(part) for part in ("login", "secret") if link[part])
    # A number on its own answers a question, which may have been for a PIN.
    if _SPEAKS_OF_SECRET.search(text) or not any(map(str.isalpha, text)):
        yield from (match.span() for match in _SHORT_NUMBER.finditer(text) if not match["amount"])


def _passwords(text: str) -> Iterator[Span]:
    speaks_of_secret, is_alone = bool(_SPEAKS_OF_SECRET.search(text)), len(text.split(maxsplit=1)) == 1
    for token in _TOKEN.finditer(text):
        word = token[0].strip(_EDGES)
        if not word.isalpha() and _is_made_up(word, is_expected=speaks_of_secret or is_alone):
            start = token.start() + token[0].index(word)
            yield start, start + len(word)
    if not speaks_of_secret:
        return
    for lead in _INTRODUCES_SECRET.finditer(text):
        if quoted := _QUOTED.match(text, lead.end()):
            yield quoted.span("secret")
        else:
            yield from _unusual_words(text, lead.end(), only_capitals=not lead["word"])
    for named in _NAMED_AFTER.finditer(text):
        if not _ORDINARY.fullmatch(named["secret"].strip(_EDGES)):
            yield named.span("secret")


def _is_made_up(word: str, *, is_expected: bool) -> bool:
    """Whether a word mixes letters and digits as keys and passwords do, and "iPhone15" or "401k" do not."""
    if not word.isascii() or _COUNT.fullmatch(word) or _LINK.search(word) or _PRIVATE.fullmatch(word):
        return False
    if _SPEAKS_OF_SECRET.match(word) and not word.isalnum():
        # In "pin:1234" and "password=abc1", the name stays.
        return False
    runs = _RUNS.findall(word)
    numbers = sum(run[0].isdigit() for run in runs)
    if numbers == len(runs):
        return False
    if is_expected and len(word) >= 5 and (numbers or not set(word).isdisjoint("!#$%^&*+=~")):
        return True
    is_jumbled = numbers >= 2 and len(runs) - numbers >= 2 and "-" not in word and len(word) >= 8
    return is_jumbled or (numbers > 0 and max(map(len, re.split("[-/.,]", word))) >= 16)


def _unusual_words(text: str, start: int, *, only_capitals: bool) -> Iterator[Span]:
    """The words from `start` up to the first ordinary one, or to the end of their clause."""
    for _, token in zip(range(_LONGEST_PASSPHRASE), _TOKEN.finditer(text, start), strict=False):
        word = token[0].rstrip(".,;?")
        if _ORDINARY.fullmatch(word.rstrip("!")) or (only_capitals and not word.isupper()):
            return
        yield token.start(), token.start() + len(word)
        if word != token[0] or not word.isalpha():
            return
