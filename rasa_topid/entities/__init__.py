"""Entities from the token states that the encoder has already made."""
