"""A bot's labels and likely questions as ClarificationPolicy's options, for the builder to reword."""

from ruamel.yaml.comments import CommentedMap

from rasa_topid.discovery.audit import Audit
from rasa_topid.discovery.export import as_yaml
from rasa_topid.discovery.naming import free_name
from rasa_topid.discovery.reader import Reader
from rasa_topid.questions.question import MAX_LABEL
from rasa_topid.questions.wording import Wording

_HOW_TO_USE = (
    "# Reword what you like, the WEAK labels first. Then copy it under ClarificationPolicy in config.yml.\n"
)


def overrides(found: Audit, wording: Wording, reader: Reader) -> str:
    """The YAML. What the builder has written already is kept as it is."""
    labels, taken = CommentedMap(), {label.lower() for label in wording.labels.values()}
    for label in found.labels:
        # The policy refuses one label for two intents.
        shown = reader.shown(label.text)
        numbered = shown[: MAX_LABEL - len(" (99)")]
        labels[label.intent] = wording.labels.get(label.intent) or free_name(
            [numbered if shown.lower() in taken else shown], taken
        )
        if label.weakness:
            labels.yaml_add_eol_comment(f"WEAK: {reader.shown(label.weakness)}", label.intent, column=0)
        elif not label.is_offered:
            labels.yaml_add_eol_comment("never offered", label.intent, column=0)
    questions = {frozenset(fixed.intents): (fixed.intents, fixed.text) for fixed in wording.questions}
    for question in (collision.question for collision in found.collisions if collision.question):
        intents = tuple(option.intent for option in question.options)
        questions.setdefault(frozenset(intents), (intents, reader.shown(question.text)))
    fixed = [{"intents": list(intents), "text": text} for intents, text in questions.values()]
    return _HOW_TO_USE + as_yaml({"labels": labels, "questions": fixed})
