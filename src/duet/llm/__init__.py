"""Talking to language models. Knows nothing of games or the log."""
