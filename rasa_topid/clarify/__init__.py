"""When to ask, what to ask, and what the answer means."""
