"""Takes off a message what can drown its request: greetings, hedges, thanks and people's names."""

import re

_OPENING = re.compile(
    r"""^(?:\W{0,4}(?:
        (?:hi|hello|hey|hiya|greetings|good\s(?:morning|afternoon|evening|day))(?:\s(?:there|again|team|all))?
      | (?:many\s)?thank(?:s|\syou)(?:\s(?:so\smuch|very\smuch|a\slot))? | cheers | great | ok | okay | now
      | how\sare\syou(?:\sdoing|\stoday)? | (?:i\s)?hope\syou(?:'re|\sare)\s(?:doing\s)?well
      | excuse\sme | sorry(?:\sto\s(?:bother|trouble)\syou)?(?:,?\sbut)?
      | (?:i\swas\s|i'm\s|i\sam\s)?(?:just\s)?wonder(?:ing|ed)\s(?:if|whether)
    )\b){1,6}\W{0,4}""",
    re.VERBOSE | re.IGNORECASE,
)
_CLOSING = re.compile(
    r"\W{1,4}(?:(?:many )?thank(?:s| you)(?: so much| very much| a lot| in advance)?|cheers)\W{0,4}$",
    re.IGNORECASE,
)
_NAME = re.compile(r" (?:for|to|from)(?: (?:my|our) \w{1,15})?(?: [A-Z][a-z]{1,20}){1,3}\b")


def bare_request(text: str) -> str:
    return _NAME.sub("", _CLOSING.sub("", _OPENING.sub("", text)))
