"""From conversation logs to groups of unmet requests and new training data."""
