"""Whole stories, judged blind: `python -m benchmarks.partner --help`."""
