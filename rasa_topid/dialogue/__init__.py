"""Clarification within a conversation. It reads Rasa's trackers, but never imports Rasa to run."""
