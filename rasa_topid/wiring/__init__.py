"""Wiring rasa-topid into an existing bot."""
