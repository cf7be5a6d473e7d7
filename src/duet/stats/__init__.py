"""How a game plays over thousands of sessions: what `duet stats` runs."""
