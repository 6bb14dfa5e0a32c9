"""Training and running a bot on this machine."""
