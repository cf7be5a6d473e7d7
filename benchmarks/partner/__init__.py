"""The partner against a chat window: `python -m benchmarks.partner --help`."""
