"""From what a model sent to the prose that it meant. Losing good prose is the worse fault."""
