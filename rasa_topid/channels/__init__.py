"""Thin additions to Rasa's connectors and lock store, where their settings are not enough."""
