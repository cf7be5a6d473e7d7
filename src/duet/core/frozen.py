"""A quicker `dataclasses.replace`, on which a game would otherwise spend half of its time."""

import dataclasses
from typing import TYPE_CHECKING

__all__ = ["replace"]

if TYPE_CHECKING:
    from dataclasses import replace  # So that mypy checks the fields' names and types.
else:

    def replace(old, /, **changes):
        """It skips `__init__`, for a class with no slots. That must keep nothing but its fields."""
        if not hasattr(old, "__dict__"):
            return dataclasses.replace(old, **changes)
        new = object.__new__(type(old))
        object.__setattr__(new, "__dict__", old.__dict__ | changes)
        return new
