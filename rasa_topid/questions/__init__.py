"""The words that a bot says of its own: clarifying questions, their options, and refusals."""
