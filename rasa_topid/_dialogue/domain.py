"""What we need from a bot's domain, which is given as the plain data of its file."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from rasa_topid.intents.examples import base_intent
from rasa_topid.questions.question import MAX_LABEL
from rasa_topid.request import EntityData

_BARE_INTENT = re.compile(r"/([^\s{@]+)")


@dataclass(frozen=True)
class RequestedSlot:
    """What answers the question that a form has just asked."""

    intents: frozenset[str]
    entities: frozenset[str]
    is_free_text: bool

    @classmethod
    def of(cls, domain: Mapping[str, Any], form: str, slot: str | None) -> "RequestedSlot":
        def applies(condition: Mapping[str, Any]) -> bool:
            return condition.get("active_loop") == form and condition.get("requested_slot") in (None, slot)

        mappings = [
            mapping
            for mapping in (domain.get("slots") or {}).get(slot, {}).get("mappings", ())
            if mapping["type"] != "from_trigger_intent"
            and (not mapping.get("conditions") or any(map(applies, mapping["conditions"])))
        ]
        return cls(
            frozenset(awaited_intents(mappings)),
            frozenset(mapping["entity"] for mapping in mappings if mapping["type"] == "from_entity"),
            any(mapping["type"] == "from_text" for mapping in mappings),
        )

    @property
    def expected(self) -> list[str] | None:
        """The intents to listen for. Where "yes" is an answer so is "no", though it may fill nothing."""
        if self.is_free_text or not self.intents:
            return None
        return sorted(self.intents | ({"deny"} if "affirm" in self.intents else set()))

    def has_value_in(self, entities: Iterable[EntityData]) -> bool:
        return any(entity["entity"] in self.entities for entity in entities)

    def awaits(self, intent: str | None) -> bool:
        return intent is not None and base_intent(intent) in self.intents


def awaited_intents(mappings: Iterable[Mapping[str, Any]]) -> list[str]:
    named = (mapping.get("intent") or [] for mapping in mappings)
    return [intent for names in named for intent in ([names] if isinstance(names, str) else names)]


def button_titles(domain: Mapping[str, Any]) -> dict[str, str]:
    """For each intent that a button sends, its usual title.

    A button that also sets an entity names only one case of its intent. A title that sends several
    intents, as "Yes" may, makes sense only under its own question.
    """
    titles: dict[str, Counter[str]] = defaultdict(Counter)
    for variants in (domain.get("responses") or {}).values():
        for button in (button for variant in variants for button in variant.get("buttons") or ()):
            title = str(button.get("title") or "").strip()
            match = _BARE_INTENT.fullmatch(str(button.get("payload")).strip())
            if match and 0 < len(title) <= MAX_LABEL and "{" not in title:
                titles[match[1]][title] += 1
    uses = Counter(title for own in titles.values() for title in {title.casefold() for title in own})
    usual = {
        intent: [t for t, _ in own.most_common() if uses[t.casefold()] == 1] for intent, own in titles.items()
    }
    return {intent: own[0] for intent, own in usual.items() if own}
