"""What users' copies of earlier prompts still need, and Duet's own no longer do."""

from types import SimpleNamespace

from duet.core.scenario import Scenario
from duet.games.registry import GAMES


def as_released(scenario: Scenario) -> SimpleNamespace:
    """The variable `setting`, which has the fields of every game."""
    models = (game.scenario_model for game in GAMES.values())
    defaults = {
        name: field.default for model in models for name, field in model.model_fields.items()
    }
    return SimpleNamespace(**defaults | vars(scenario))
