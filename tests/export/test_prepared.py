"""The scenario's own text, the house rules' events and the journal, in every export."""

import json
from threading import Event

import jsonschema
import pytest
from export.reading import SCHEMA, every_export, own, text_of, until

from duet import scenarios
from duet.core.ask import INTERVENTION
from duet.partner.perform import Partner
from duet.partner.plan import Table
from duet.story import free_rolls
from duet.story.loop import advance


@pytest.fixture
def eventful(play):
    """A whole quest with a clue, the oracle, a free roll and all that a person as GM can do."""
    story = play("one-page", steps=0, seed=3, scenario=own("one-page"))
    story.play({**until(story, play, "deed").defaults(), "text": "What do I see?"}, "human")
    clue, call = story.head.state.findable[0], story.head.need.defaults()
    story.play({**call, "intent": "question", "clue": clue.name}, "human")
    story.play({"text": "", "prepared": clue.text, "material": [clue.text]}, "bot")
    story.note(free_rolls.oracle(story, "Is it raining?"))
    story.note(free_rolls.dice(story, "2d8+1"))
    changes = {"add": {"name": "hail"}, "gear": {"item": "tin whistle"}, "turn": {"goal": "Hide"}}
    for kind in ("add", "gear", "turn", "retire", "roll"):
        form = next(f for f in story.game.interventions(story.head.state) if f.kind == kind)
        story.play({INTERVENTION: kind, **form.defaults(), **changes.get(kind, {})}, "human")
    advance(story, (), Partner(Table(story), {}), lambda node: None, Event())
    return story, clue


def test_every_event_is_in_the_schema_and_the_full_style(eventful):
    story, clue = eventful
    found = json.loads(text_of(story, "full", "json"))
    jsonschema.validate(found, SCHEMA)
    first = {event["type"]: event for event in reversed(found["events"])}
    new = ("text", "clue", "oracle", "dice", "added", "gear", "turn_of_events", "retired")
    for kind in (*new, "roll_called", "momentum", "advantage"):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate({**found, "events": [{"type": kind}]}, SCHEMA)
        assert kind in first
    assert "author" not in first["text"] and first["text"]["seat"] == "gm"
    assert found["turns"] is None and clue.note in [e["text"] for e in found["journal"]]

    for format in ("md", "html", "epub"):
        full = text_of(story, "full", format)
        assert all(e["summary"] in full for e in first.values() if "summary" in e)
        assert "the scenario's words" in full
        assert "Tin whistle: Wenna" in full.rpartition("Journal")[2]
        alone = text_of(story, "story", format)
        assert clue.text[:30] in alone and "Is it raining?" not in alone


def secrets_of(scenario):
    yield getattr(scenario, "truth", "")
    for scene in getattr(scenario, "scenes", ()):
        yield from (text for clue in scene.clues for text in (clue.note, clue.text))
        yield from (known for who in scene.people for known in who.knows)
    for who in scenario.characters:
        for secret in getattr(who, "secrets", ()):
            yield from (text for s in secret.stages for text in (s.note, s.text, s.answer))


@pytest.mark.parametrize("game", ["still-moment", "one-page"])
def test_no_export_holds_a_secret_that_play_has_not_revealed(play, game):
    for scenario in scenarios.bundled(game).values():
        secrets = {secret[:60] for secret in secrets_of(scenario) if secret}
        assert len(secrets) > 5
        for found in every_export(play(game, scenario=scenario, turns=2)):
            assert [secret for secret in secrets if secret in found] == []
