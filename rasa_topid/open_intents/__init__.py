"""TOP-ID: the action and object of a request, whether or not a bot was trained on it."""
