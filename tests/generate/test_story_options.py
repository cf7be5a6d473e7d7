from pathlib import Path

import pytest

from duet import scenarios
from duet.core.errors import DuetError, UsageError
from duet.session.models import ModelOptions
from duet.story.records import ModelName

URL = "http://127.0.0.1:9/v1"


def choose(model=None, base_url=None, **more):
    return ModelOptions(model, base_url, seat_models=more.get("seat_models")).choose(
        more.get("kept")
    )


def names(models):
    return {seat: (model.name, model.base_url) for seat, model in models.items()}


def test_seats_can_have_their_own_models_and_share_equal_ones():
    models = choose("big", URL, seat_models=["GM = small", "p1=local/tiny", "p2=big"])
    assert names(models) == {
        "*": ("big", URL),
        "gm": ("small", URL),
        "p1": ("local/tiny", None),
        "p2": ("big", URL),
    }
    assert models["p2"] is models["*"]


def test_a_resumed_story_keeps_its_models_unless_told_otherwise():
    kept = {"*": ModelName(name="big", base_url=URL), "gm": ModelName(name="local/tiny")}
    assert names(choose(kept=kept)) == {"*": ("big", URL), "gm": ("local/tiny", None)}
    assert names(choose("local", kept=kept)) == {"*": ("local", None)}
    assert choose(kept={}) == choose("none", kept=kept) == {}
    assert names(choose("local", kept={})) == {"*": ("local", None)}


@pytest.mark.parametrize("wrong", ["gm", "=local", "gm=", "gm=none"])
def test_a_wrong_seat_model_is_refused(wrong):
    with pytest.raises(UsageError):
        choose(seat_models=[wrong])


def test_a_card_is_read_from_a_file_and_nothing_else(tmp_path):
    (tmp_path / "small.png").write_bytes(b"1234")
    assert scenarios.card_file(tmp_path / "small.png") == ("small.png", b"1234")
    for path in (tmp_path / "absent.png", tmp_path, Path("~nobody-at-all/card.png")):
        with pytest.raises(DuetError, match="is a folder" if path == tmp_path else "no file"):
            scenarios.card_file(path)
