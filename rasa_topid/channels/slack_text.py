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
    """Links and mentions become their labels. Of emoji, only those that answer a question stay."""
    text = _unstyled(_BLOCK_MARKS.sub("", text))
    text = _EMOJI_RUN.sub(
        lambda run: "".join(_ANSWERING_EMOJI.get(name, "") for name in run[0].split(":")), text
    )
    return unescape(_REFERENCE.sub(_shown, text)).strip()


def _unstyled(text: str) -> str:
    return _STYLED.sub(lambda styled: _unstyled(styled[2]), text)


def _shown(reference: re.Match[str]) -> str:
    target, label = reference.groups()
    sign = {"@": "@", "!": "@", "#": "#"}.get(target[:1], "")
    return sign + (label or target.removeprefix("mailto:").removeprefix("!")).removeprefix(sign)
