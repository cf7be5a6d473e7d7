"""Self-play in bulk: what `duet generate` runs."""
