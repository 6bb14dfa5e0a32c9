import os

import pytest
from hypothesis import HealthCheck, settings

from rasa_topid.encoder import Encoder

pytest_plugins = ["tests.example_bot"]

os.environ["RASA_TELEMETRY_ENABLED"] = "false"
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def encoder():
    return Encoder.default()
