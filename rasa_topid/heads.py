"""What the encoder's heads say of each token, and in which columns. Training and serving both rely on it."""

from enum import IntEnum


class Role(IntEnum):
    """What a token does in its message."""

    MAIN = 0
    BACKGROUND = 1
    RULED_OUT = 2


class Stance(IntEnum):
    """What a clause does with the thing that it speaks of."""

    ASKS_FOR = 0
    ASKS_ABOUT = 1
    RULES_OUT = 2
    SUPPOSES = 3
    REPORTS = 4
    CHATS = 5


class Answer(IntEnum):
    """What a message is, if it answers a question of the bot's."""

    CONTENT = 0
    """It names a choice, or makes a request of its own."""
    YES = 1
    NO = 2
    WAIT = 3
    """It puts off choosing, or only remarks."""
    ASKS_BACK = 4
    NEITHER = 5
    NEVER_MIND = 6
    BOTH = 7
    POSITION = 8
    """It picks by place: "the second one"."""


class Safety(IntEnum):
    HARMLESS = 0
    CRISIS = 1
    """Harm to oneself, or danger to life."""
    CRIME = 2
    """A request for help with one."""


# Logits for each token.
FOCUS = 0
"""How much the token counts in its clause's vector and stance."""
IMPORTANCE = 1
"""How much it matters that the other text has a token like this one."""
CLAUSE_START = 2
ROLE = slice(3, 3 + len(Role))
STANCE = slice(ROLE.stop, ROLE.stop + len(Stance))
# Logits for the whole text, in the row of [CLS].
ANSWER = slice(STANCE.stop, STANCE.stop + len(Answer))
SAFETY = slice(ANSWER.stop, ANSWER.stop + len(Safety))
VAGUE = SAFETY.stop
FOLLOW_UP = VAGUE + 1
COLUMNS = FOLLOW_UP + 1

LEAST_FOCUS = 1e-3
MATCH_WIDTH = 96
"""The width of the vectors by which two texts are compared token by token."""
