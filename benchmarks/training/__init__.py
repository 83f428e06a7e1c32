"""Trains the link chooser and measures it offline. See docs/link-choice.md."""
