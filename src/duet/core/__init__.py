"""The vocabulary that every game and every layer shares. No I/O."""
