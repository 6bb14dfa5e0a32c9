"""Clarifying questions and open intents for Rasa bots."""
