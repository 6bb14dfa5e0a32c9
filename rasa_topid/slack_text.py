"""A Slack message as its writer saw it, without the markup in which Slack delivers it."""

import re
from collections.abc import Collection, Iterable
from xml.sax.saxutils import unescape

_REFERENCE = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
# Slack styles whole words only, so 2*3*4 and first_name_field stay as they are.
_STYLED = re.compile(r"""(?<![^\s("'])([*_~`])(?!\s)((?:(?!\1).)+)(?<!\s)\1(?![^\s.,;:!?)"'])""")
# Code is matched first, since a line of it that starts with ">" is no quotation.
_CODE_OR_QUOTATION = re.compile(r"```((?s:.*?))```|^&gt;&gt;&gt;(?s:.*)|^&gt;.*\n?", re.MULTILINE)
_MENTION = r"<(?:@\w+|!subteam\^\w+|!here|!channel|!everyone)(?:\|[^<>]*)?>"
# In "send it to @Sam", Sam is spoken of and not to.
_MENTIONS = re.compile(rf"(\b(?:to|for|from|with|by|of)\s+)?((?:{_MENTION}(?:[\s,]|and\b)*)+)", re.IGNORECASE)
_OPENING_MENTIONS = re.compile(
    rf"(?:(?:hi|hey|hello|fyi|cc)\W+?)?((?:{_MENTION}(?:[\s,]|and\b)*)+)", re.IGNORECASE
)
_EMOJI_RUN = re.compile(r"(?<![^\s.,!?)])(?::[a-z0-9_+-]+:)+")
_ANSWERING_EMOJI = {
    **dict.fromkeys(("+1", "thumbsup", "ok_hand"), "👍"),
    **dict.fromkeys(("-1", "thumbsdown"), "👎"),
    **dict.fromkeys(("white_check_mark", "heavy_check_mark"), "✅"),
    "x": "❌",
    **{name: str(number) for number, name in enumerate(("one", "two", "three", "four", "five"), 1)},
}


def plain_text(text: str) -> str:
    """Links and mentions become their labels. Of emoji, only those stay that answer or stand alone."""
    text = own_words(text)
    return unescape(_REFERENCE.sub(_shown, _EMOJI_RUN.sub(_answers, text).strip() or text)).strip()


def own_words(text: str) -> str:
    """Without styles, and without what the writer quotes or strikes out. Mentions and links stay."""
    return _unstyled(_CODE_OR_QUOTATION.sub(lambda block: block[1] or "", text)).strip()


def mentions(text: str, users: Iterable[str]) -> bool:
    return bool(_mention_of(users).search(text))


def without_mentions(text: str, users: Iterable[str]) -> str:
    return _mention_of(users).sub("", text).strip()


def is_for_a_colleague(text: str, bots: Collection[str]) -> bool:
    """Whether the writer speaks to somebody else: "@Sam, should I block it?", "@Sam ask @bot to block it"."""
    if mentions(text, bots):
        opening = _OPENING_MENTIONS.match(text)
        return opening is not None and not mentions(opening[1], bots)
    return any(not preposition for preposition, _ in _MENTIONS.findall(text))


def is_only_mentions(text: str) -> bool:
    return bool(_MENTIONS.fullmatch(text))


def _mention_of(users: Iterable[str]) -> re.Pattern[str]:
    return re.compile(rf"<@(?:{'|'.join(map(re.escape, users))})(?:\|[^<>]*)?>[,:]? ?")


def _answers(emoji: re.Match[str]) -> str:
    return "".join(_ANSWERING_EMOJI.get(name, "") for name in emoji[0].split(":"))


def _unstyled(text: str) -> str:
    return _STYLED.sub(lambda styled: "" if styled[1] == "~" else _unstyled(styled[2]), text)


def _shown(reference: re.Match[str]) -> str:
    target, label = reference.groups()
    sign = {"@": "@", "!": "@", "#": "#"}.get(target[:1], "")
    return sign + (label or target.removeprefix("mailto:").removeprefix("!")).removeprefix(sign)
