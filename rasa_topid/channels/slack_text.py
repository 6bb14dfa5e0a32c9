"""A Slack message as its writer saw it, without the markup in which Slack delivers it."""

import re
from xml.sax.saxutils import unescape

_REFERENCE = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
# Slack styles whole words only, so 2*3*4 and first_name_field stay as they are.
_STYLED = re.compile(r"""(?<![^\s("'])([*_~`])(?!\s)((?:(?!\1).)+)(?<!\s)\1(?![^\s.,;:!?)"'])""")
_BLOCK_MARKS = re.compile(r"```|^&gt; ", re.MULTILINE)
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
    text = _unstyled(_BLOCK_MARKS.sub("", text))
    return unescape(_REFERENCE.sub(_shown, _EMOJI_RUN.sub(_answers, text).strip() or text)).strip()


def _answers(emoji: re.Match[str]) -> str:
    return "".join(_ANSWERING_EMOJI.get(name, "") for name in emoji[0].split(":"))


def _unstyled(text: str) -> str:
    return _STYLED.sub(lambda styled: _unstyled(styled[2]), text)


def _shown(reference: re.Match[str]) -> str:
    target, label = reference.groups()
    sign = {"@": "@", "!": "@", "#": "#"}.get(target[:1], "")
    return sign + (label or target.removeprefix("mailto:").removeprefix("!")).removeprefix(sign)
