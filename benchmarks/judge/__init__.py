"""The judge of a child's story, measured."""
