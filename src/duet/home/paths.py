"""Where Duet keeps things."""

import os
from pathlib import Path

import platformdirs


def home() -> Path:
    """Stories, settings and the user's own prompts."""
    moved = os.environ.get("DUET_HOME")
    return Path(moved).expanduser().absolute() if moved else platformdirs.user_data_path("duet")


def stories() -> Path:
    return home() / "stories"


def user_prompts() -> Path:
    return home() / "prompts"


def models() -> Path:
    moved = os.environ.get("DUET_MODELS_DIR")
    return Path(moved).expanduser() if moved else platformdirs.user_cache_path("duet") / "models"
