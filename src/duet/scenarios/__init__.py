"""Reads settings and character cards from files."""
