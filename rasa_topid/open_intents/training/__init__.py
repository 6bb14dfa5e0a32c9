"""Training the open-intent network in TensorFlow. Serving never imports this."""

import os
from pathlib import Path

EXAMPLES = Path(__file__).with_name("examples.txt")

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
