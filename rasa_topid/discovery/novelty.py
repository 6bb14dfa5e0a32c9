"""Tells a request that the bot lacks from a known one that it merely has to ask about."""

from collections.abc import Sequence

from rasa_topid.archive import TrainedBot
from rasa_topid.discovery.triage import Distinct

_FEWEST = 5


def unmet_groups(groups: Sequence[list[Distinct]], bot: TrainedBot) -> list[list[Distinct]]:
    """Each group whole if it is a new request, or else only its plainly unmet messages."""
    kept = []
    for members in groups:
        unmet = [member for member in members if member.fate == "unmet"]
        kept.append(members if 2 * len(unmet) >= len(members) or len(members) >= _FEWEST else unmet)
    return [members for members in kept if members]
