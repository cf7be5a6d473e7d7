"""Transcripts, all made from beats."""
