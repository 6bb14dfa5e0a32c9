import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from rasa_topid.encoder import Encoder

pytest_plugins = ["tests.example_bot"]

os.environ["RASA_TELEMETRY_ENABLED"] = "false"
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# A background job ignores Ctrl-C, and so would the servers and commands that the tests stop with it.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def encoder():
    return Encoder.default()
