"""Translates between Rasa's events and `rasa_topid.conversation`. Only the Rasa adapters use it."""
