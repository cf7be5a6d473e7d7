"""Duet: a storytelling game for one person and an AI partner."""
