"""Tests of whole conversations, through the real agent and actions."""
