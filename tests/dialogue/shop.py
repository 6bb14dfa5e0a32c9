"""A small shop bot, which tests vary and train."""

import copy
import json

from rasa_topid import protocol
from rasa_topid.running.agent import load_agent
from rasa_topid.running.training import ensure_model

VAGUE = "I want to cancel"
ORDER = "I want to cancel my order"

EXAMPLES = {
    "cancel_order": [
        "cancel my order",
        "I want to cancel my order",
        "please cancel the order I placed",
        "can I cancel an order?",
        "I need to cancel order 1234",
        "call off my purchase",
    ],
    "cancel_subscription": [
        "cancel my subscription",
        "I want to cancel my subscription",
        "please cancel the monthly subscription",
        "can I cancel a subscription?",
        "I need to cancel my membership",
        "end my subscription",
    ],
    "track_parcel": [
        "track my parcel",
        "where is my parcel?",
        "has my package shipped?",
        "when will my delivery arrive?",
        "I want to track a package",
    ],
    "find_shop": [
        "find a shop",
        "where is your nearest store?",
        "is there a shop near me?",
        "store locations",
    ],
    "inform": [
        "[Paris](city)",
        "[Lyon](city)",
        "in [Rome](city)",
        "I live in [Oslo](city)",
        "near [Bern](city)",
    ],
    "greet": ["hi", "hello", "good morning", "hey there"],
    "affirm": ["yes", "sure", "yes please", "ok"],
    "deny": ["no", "nope", "no thanks", "not really"],
    "faq/gift_wrap": ["do you gift wrap?", "can you wrap it as a gift?", "is gift wrapping available?"],
    "faq/gift_cards": ["do you sell gift cards?", "can I buy a gift card?", "are gift vouchers available?"],
}
_SIMPLE = ["cancel_order", "cancel_subscription", "track_parcel", "greet", "faq"]
DETECTOR = "rasa_topid.nlu.AmbiguityDetector"
CLASSIFIER = "rasa_topid.nlu.SemanticClassifier"
POLICY = "rasa_topid.policy.ClarificationPolicy"


def rule(intent, *actions):
    return {"rule": intent, "steps": [{"intent": intent}, *({"action": action} for action in actions)]}


class Shop:
    """Change the attributes, then `write` or `start`. It has no fallback rule and no `utter_default`."""

    def __init__(self, folder):
        self.folder = folder
        self.examples = copy.deepcopy(EXAMPLES)
        self.detector = {"name": DETECTOR}
        self.policy = {"name": POLICY}
        self.pipeline = [
            {"name": "WhitespaceTokenizer"},
            {"name": "RegexEntityExtractor"},
            {"name": CLASSIFIER},
            {"name": "rasa_topid.nlu.OpenIntentExtractor"},
            self.detector,
        ]
        self.policies = [{"name": "RulePolicy"}, {"name": "MemoizationPolicy"}, self.policy]
        self.rules = {intent: rule(intent, f"utter_{intent}") for intent in _SIMPLE}
        self.actions = list(protocol.ACTION_NAMES)
        names = [*self.examples, "shop_address"]
        self.responses = {f"utter_{name}": [{"text": name}] for name in names}
        self.responses["utter_find_shop"] = [{"text": "Which city?"}]
        self.responses[protocol.UNAVAILABLE] = [{"text": "unavailable"}]
        self.domain = {}

    def write(self):
        steps = [
            *rule("find_shop", "utter_find_shop")["steps"],
            *rule("inform", "utter_shop_address")["steps"],
        ]
        nlu = [
            {"intent": intent, "examples": "".join(f"- {text}\n" for text in texts)}
            for intent, texts in self.examples.items()
        ]
        lookup = {"lookup": "city", "examples": "- Paris\n- Lyon\n- Rome\n- Oslo\n- Bern\n- Ouagadougou\n"}
        domain = {
            "intents": [*dict.fromkeys(intent.partition("/")[0] for intent in self.examples), "out_of_scope"],
            "entities": [{"city": {"influence_conversation": False}}],
            "actions": self.actions,
            "responses": self.responses,
        }
        files = {
            "config.yml": {"recipe": "default.v1", "assistant_id": "shop", "language": "en"}
            | {"pipeline": self.pipeline, "policies": self.policies},
            "domain.yml": {"version": "3.1", **domain, **self.domain},
            "data/nlu.yml": {"version": "3.1", "nlu": [*nlu, lookup]},
            "data/rules.yml": {"version": "3.1", "rules": list(self.rules.values())},
            "data/stories.yml": {"version": "3.1", "stories": [{"story": "find a shop", "steps": steps}]},
        }
        (self.folder / "data").mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            # Rasa knows a data file by a key at the start of a line.
            lines = (f"{key}: {json.dumps(value)}\n" for key, value in content.items())
            (self.folder / name).write_text("".join(lines))
        return self.folder

    def train(self):
        return ensure_model(self.write())

    def start(self, action_url, **parts):
        return load_agent(self.train(), action_url, **parts)
