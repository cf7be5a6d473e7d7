"""A story that follows another: what it carries, what it leaves behind, and what it recalls."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from partner.playing import GAMES, Screen, Scripted, beats, play, play_to, say, text_of, writes

from duet.core.errors import UsageError
from duet.session import controls, onward
from duet.session.plan import Plan, make_header, sequel_to
from duet.session.session import Session
from duet.story import library, met, past, series
from duet.story.journal import journal, noted
from duet.story.records import Fact, Jotting, Limit
from duet.story.story import Story


@pytest.fixture
def follow():
    tables = []

    def start(before, model, **changes):
        story = before if isinstance(before, Story) else before.story
        models = {"*": model} if model else {}
        plan = replace(sequel_to(story), **{"seed": 5, "turns": 2} | changes)
        header = make_header(plan, models)[0].model_copy(update={"id": f"id{len(tables)}"})
        story = Story.create(library.new_path(header.title), header)
        tables.append(Session(story, models, Screen()))
        return tables[-1]

    yield start
    for session in tables:
        session.close()


def first(sit, game, *lines, **plan):
    session = sit(game, Scripted(), turns=len(lines) + 1, **plan)
    for line in lines:
        say(session, line)
    play(session)
    return session


def answered(session, model, words):
    """All that is sent for the answer to some words."""
    say(session, words)
    mark = len(model.requests)
    play(session, writes)
    return model.sent_since(mark)


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("size", ["capable", "small", "none"])
def test_enter_alone_plays_a_sequel_to_its_end(sit, follow, game, size):
    model = None if size == "none" else Scripted(small=size == "small", context=4096)
    session = follow(before := first(sit, game), model)
    assert len(play_to(session, "way_on").fields[0].choices) == 3
    play(session)
    assert session.story.finished
    assert len(beats(session, "previously")) == 1
    assert Story.read(session.story.path).finished
    cast = ([who.name for who in s.story.game.cast(s.story.head.state)] for s in (before, session))
    assert next(cast) == next(cast)


def test_heroes_return_changed_with_their_dice_gear_and_one_skill(sit, follow):
    before, model = first(sit, "one-page", companions=1), Scripted()
    old = before.story.head.state.heroes
    hero = {"name": old[0].name, "about": "She limps now.", "skill": "reading kettles"}
    model.forms.append({"previously": "It rained.", "heroes": [hero], "ways": ["Clara writes."]})
    session = follow(before, model)
    play_to(session, "deed")
    new = session.story.head.state.heroes
    assert [(h.name, h.dice) for h in new] == [(h.name, h.dice) for h in old]
    assert [h.character.gear[:-1] for h in new] == [h.character.gear for h in old]
    assert (new[0].character.gear[-1], new[0].character.about) == (hero["skill"], hero["about"])
    assert new[1].character.about != old[1].character.about
    assert session.story.scenario.premise == "Clara writes."


def test_a_hero_with_too_much_chooses_what_to_leave(sit, follow):
    session = first(sit, "one-page")
    for _ in range(12):
        session = follow(session, None, turns=1)
        if play(session, lambda ask: ask.kind == "drop") and not session.story.finished:
            break
    had = session.story.head.state.heroes[0].character.gear
    assert len(had) == 13 and session.story.passages
    session.submit(session.head, {"item": "g1"})
    assert session.story.head.state.heroes[0].character.gear == had[1:]


@pytest.mark.parametrize("game", GAMES)
def test_the_player_may_write_their_own_way_on(sit, follow, game):
    session = follow(first(sit, game), model := Scripted())
    play_to(session, "way_on")
    session.submit(session.head, {"own": "That autumn, I accept the invitation."})
    play(session, writes)
    assert "I accept the invitation" in text_of(model.requests[1])


@pytest.mark.parametrize(("game", "ready"), [("one-page", "heist"), ("still-moment", "laundry")])
def test_the_same_people_go_into_a_ready_scenario(sit, follow, game, ready):
    before = first(sit, game)
    session = follow(before, None, scenario=ready)
    play(session)
    cast = ([who.name for who in s.story.game.cast(s.story.head.state)] for s in (before, session))
    assert next(cast) == next(cast)
    assert beats(session, "previously")
    assert not beats(session, "way_on")


@pytest.mark.parametrize("game", GAMES)
def test_what_the_player_said_is_recalled_four_evenings_on(sit, follow, game):
    session = first(sit, game, "the ferry cost us a brass thimble", "My dog is called Biscuit.")
    for _ in range(3):
        play(session := follow(session, Scripted()))
    for each in library.entries():
        each.log.unlink()
    session = follow(session, model := Scripted(), turns=4)
    assert "Biscuit" in answered(session, model, "my hound?")
    assert "[1] " in (sent := answered(session, model, "ferry fare?"))
    assert "brass thimble" in sent.rpartition("From earlier stories")[2]
    assert len(past.earlier(session.story)) == 4


def test_a_fact_is_found_by_the_other_words_that_a_model_gave_it(sit, follow):
    model = Scripted()
    model.forms.append({"facts": [{"fact": "Her mare is Juniper.", "words": "horse mount"}]})
    play(second := follow(first(sit, "one-page"), model))
    third = follow(second, model := Scripted())
    assert "Juniper" not in answered(third, model, "I wait.")
    assert "[1] Her mare is Juniper." in answered(third, model, "my horse?")


@pytest.mark.parametrize("game", GAMES)
def test_veiled_words_stay_behind_and_limits_and_facts_carry(sit, follow, game):
    before = first(sit, game, "I once drowned a ZEBRA in the millpond.")
    said = next(n for n in before.story.passages if "ZEBRA" in str(n.step.answer))
    controls.veil(before, step=said.step.id)
    before.story.note(Limit(text="spiders", prunes=True))
    before.story.note(Fact(at=0, text="The mill is blue."))
    session = follow(before, model := Scripted())
    play(session)
    assert "ZEBRA" not in session.story.path.read_text() + model.sent_since()
    assert "entirely: spiders" in text_of(model.narrations[0])
    assert [fact.text for fact in session.story.facts()] == ["The mill is blue."]


def test_a_veil_reaches_the_sequels_that_have_begun(sit, follow):
    before = first(sit, "one-page", "I once drowned a ZEBRA in the millpond.")
    play(second := follow(before, None))
    second.close()
    said = next(n for n in before.story.passages if "ZEBRA" in str(n.step.answer))
    controls.veil(before, step=said.step.id)
    assert "forgets the words" in before.view.notices[-1]
    resumed = sit("one-page", None, resume=second)
    third = follow(resumed, model := Scripted())
    assert "ZEBRA" not in third.story.path.read_text() + answered(third, model, "the millpond?")


@pytest.mark.parametrize("format", [1, 2])
def test_a_released_story_has_a_sequel(follow, format):
    logs = (Path(__file__).parents[1] / f"fixtures/format-{format}").rglob("*.jsonl")
    finished = {s.game.id: s for s in map(Story.read, sorted(logs)) if s.finished}
    assert finished.keys() == set(GAMES)
    for story in finished.values():
        play(session := follow(story, Scripted(), turns=1))
        assert session.story.finished
        assert past.earlier(session.story)[0].told


@pytest.mark.parametrize(("game", "name"), [("one-page", "heist"), ("still-moment", "laundry")])
def test_a_scenario_played_again_takes_another_road(sit, game, name):
    def told(header):
        story = Story.create(library.new_path(name), header)
        session = Session(story, {"*": Scripted(small=True)}, Screen(), brisk=True)
        play(session, answers=16)
        session.close()
        answers = (step.answer or {} for step in story.steps.values())
        return story, {line for answer in answers for line in answer.get("material", ())}

    header = make_header(Plan(game=game, scenario=name, seed=3), {})[0]
    before, known = told(header)
    other = met.by_another_road(header)
    again, lines = told(other.model_copy(update={"seed": header.seed}))
    assert lines - known
    assert set(before.game.drawn(told(other)[0].branch[0].state)) != set(
        before.game.drawn(before.branch[0].state)
    )
    before.path.unlink()
    assert Story.read(again.path).head.state == again.head.state


def test_an_untold_truth_stays_out_of_the_log(sit, follow):
    before = first(sit, "one-page", scenario="heist")
    log = follow(before, Scripted()).story.path.read_text()
    assert json.dumps(before.story.scenario.truth, ensure_ascii=False)[1:60] not in log


def test_the_two_keep_their_rule_and_get_new_secrets(sit, follow):
    before = first(sit, "still-moment", scenario="pond")
    session = follow(before, model := Scripted())
    play(session, writes)
    old, new = before.story.scenario.characters, session.story.scenario.characters
    assert [(who.name, who.child) for who in new] == [(who.name, True) for who in old]
    assert all(len(who.secrets) == 1 for who in new)
    untold = old[1].secrets[-1].stages[-1].note
    assert untold not in session.story.path.read_text() + model.sent_since()


def test_a_thread_stays_open_until_a_later_evening_settles_it(sit, follow):
    before, model = first(sit, "one-page"), Scripted()
    model.forms.append({"journal": [{"kind": "thread", "name": "Debt", "text": "Odo is owed."}]})
    play(second := follow(before, model))
    third = follow(second, model := Scripted(), turns=1)
    assert "Debt: Odo is owed." in journal(third.story)["Open threads"]
    play(third)
    paid = Jotting(kind="settled", name="debt", text="Paid.")
    third.story.note(noted(third.story, third.story.passages[-1:], [paid], ""))
    fourth = follow(third, model := Scripted())
    play(fourth, writes)
    assert "Odo is owed" not in str(journal(fourth.story)) + model.sent_since()


def test_a_series_holds_together_through_a_rename(sit, follow):
    before = first(sit, "one-page")
    play(second := follow(before, None))
    before.close()
    library.rename(before.story.path, "Renamed")
    entries = library.entries()
    (parts,) = series.grouped(entries)
    assert [series.follows(each, entries) for each in parts] == ["", "renamed"]
    assert [each.name for each in series.whole(second.story)] == [each.name for each in parts]


def test_an_unfinished_story_has_no_sequel(sit):
    with pytest.raises(UsageError, match="has not ended yet"):
        sequel_to(sit("one-page", None).story)


def test_the_ending_offers_what_will_play_well(sit):
    story = first(sit, "one-page", scenario="dragon").story
    large, small = (onward.offers(story, [Scripted(small=s)]) for s in (False, True))
    assert large[0].id == small[-1].id == "sequel"
    assert small[0].plan.scenario not in (None, "dragon")
    assert small[1].plan.scenario == "dragon"
