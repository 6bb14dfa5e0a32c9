"""Hide e-mail addresses and phone, card and account numbers."""

import re

_DIGIT_WORD = "(?:zero|oh|one|two|three|four|five|six|seven|eight|nine|double|triple)"
_PRIVATE = re.compile(
    rf"""
      (?<![\w.%+'-]) [\w.%+'-]+ (?: \ ?[@＠]\ ? | \ ?[(\[]at[)\]]\ ? ) [\w-]+ (?: \.[\w-]+ )+
    | (?<![\w.%+'-]) [\w.%+'-]+ [@＠] [\w-]+
    | (?<![\w.%+'-]) [\w.%+'-]+ \ at\  [\w-]+ (?: \. | \ dot\  ) (?: com|org|net|edu|gov|co|io ) \b
    | \b [a-z]{{2}}\d\d \s? [a-z]{{4}} (?: \s?\d ){{6,}} [a-z\d]*       # an IBAN that names its bank
    | (?P<amount>
        (?: [$€£¥₹] \d{{1,7}} | [$€£¥₹]? \d{{1,3}} (?:,\d{{3}}){{1,2}} ) (?:\.\d\d?)? (?![-.,\s]?\d)
      )
    | \d (?: [\s.,/()_\u2010-\u2015-]{{0,4}} \d ){{5,}} (?: [a-z]{{0,2}} \ ? \d )*
    | \b {_DIGIT_WORD} (?: [\s,-]{{1,2}} {_DIGIT_WORD} \b ){{4,}}
    """,
    re.IGNORECASE | re.VERBOSE,
)
# A short number is private only where the words before it say so.
_NAMED_NUMBER = re.compile(
    r"""
    ( \b (?: account | acct | card | policy | phone | number | no | pin | cvv | cvc | code
           | ending | ends | digits | last\ (?:4|four) )
      (?: [\s:.#]+ (?: is | are | was | were | in | with | of | be | it's | should | would ) ){0,3}
      [\s:.#,]* [a-z*-]{0,16} )
    ( (?= (?: [a-z-]{0,8} \d ){3} ) \d [a-z\d-]* )
    """,
    re.IGNORECASE | re.VERBOSE,
)


def mask(text: str) -> str:
    """The text with private digits as 0 and private letters as x. Every character keeps its offset."""
    text = _PRIVATE.sub(lambda match: match["amount"] or _blank(match[0]), text)
    return _NAMED_NUMBER.sub(lambda match: match[1] + _blank(match[2]), text)


def _blank(text: str) -> str:
    return "".join("0" if sign.isdigit() else "x" if sign.isalpha() else sign for sign in text)
