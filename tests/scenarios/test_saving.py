"""A story's scenario, saved as a file, loses nothing in silence."""

from duet import scenarios
from duet.core.scenario import Lore
from duet.scenarios import writing


def with_lore(*texts):
    lore = tuple(Lore(keys=(f"key{at}",), text=text) for at, text in enumerate(texts))
    return scenarios.load("still-moment", "pond").model_copy(update={"lore": lore})


def test_every_entry_of_a_lorebook_is_saved():
    text = writing.as_toml(with_lore(*["It is so."] * 300))
    assert len(scenarios.parse(text, "saved.toml").lore) == 300
    assert writing.cuts_in(text) == []


def test_what_is_cut_is_named():
    text = writing.as_toml(with_lore("It is so. " * 300))
    assert "`text` had 3,000 characters" in writing.cuts_in(text)[0]
    assert scenarios.parse(text, "saved.toml").lore[0].text.endswith("It is so.")
