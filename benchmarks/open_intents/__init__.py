"""The shipped open-intent model: its training data, its teacher and its ablations."""
