"""Where Duet keeps things."""

import os
from pathlib import Path

import platformdirs


def typed(path: str | Path) -> Path:
    """With its `~` filled in. Path's own way raises for a user who is not known."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def home() -> Path:
    """Stories, settings and the user's own prompts."""
    moved = os.environ.get("DUET_HOME")
    return typed(moved).absolute() if moved else platformdirs.user_data_path("duet")


def stories() -> Path:
    return home() / "stories"


def user_prompts() -> Path:
    return home() / "prompts"


def models() -> Path:
    moved = os.environ.get("DUET_MODELS_DIR")
    return typed(moved) if moved else platformdirs.user_cache_path("duet") / "models"
