import shutil

import pytest

from rasa_topid.running.agent import load_agent
from rasa_topid.running.training import ensure_model
from tests.dialogue.chat import CHECKING, SAVINGS, VAGUE, Chat
from tests.dialogue.shop import Shop

# These tests are about what follows a verdict, so the bot is taught their texts. One that stands under two
# intents is vague to any model.
BOTH = [VAGUE, *(f"{VAGUE} with [{amount}](amount)" for amount in ("$500", "$70", "$4321"))]
TAUGHT = {
    "open_savings_account": [
        *BOTH,
        SAVINGS,
        *(f"{SAVINGS} with [{amount}](amount)" for amount in ("$500", "$70")),
    ],
    "open_checking_account": [*BOTH, CHECKING],
    "block_card": [f"block my [{kind}](card_type) card" for kind in ("debit", "credit")],
    "report_lost_card": ["I lost my [debit](card_type) card"],
    "faq/account_fees": ["what are your fees?"],
    "faq/transfer_fees": ["what are your fees?", "what does a transfer cost?"],
}


@pytest.fixture(scope="session")
def bank_model(example_bot, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bank")
    shutil.copytree(example_bot, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("models"))
    lines = ["nlu:"]
    for intent, texts in TAUGHT.items():
        lines += [f"- intent: {intent}", "  examples: |", *(f"    - {text}" for text in texts)]
    (folder / "data" / "taught.yml").write_text("\n".join(lines))
    return ensure_model(folder)


@pytest.fixture(scope="session")
def bank_agent(bank_model, example_actions):
    return load_agent(bank_model, example_actions)


@pytest.fixture
def chat(bank_agent):
    return Chat(bank_agent)


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path)


@pytest.fixture(scope="session")
def shop_agent(tmp_path_factory, example_actions):
    return Shop(tmp_path_factory.mktemp("shop")).start(example_actions)
