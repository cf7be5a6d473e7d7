"""`duet verify` and `duet recover`."""

import pytest
from story.telling import lines_of, new_story, play, rewrite, saved

from duet.games.registry import GAMES
from duet.story import branches, library, reading
from duet.story.records import FORMAT, Veil
from duet.story.story import Story
from duet.story.verify import verify


def first_roll(lines):
    return next(line for line in lines if line.get("by") == "dice")


def change_a_die(line):
    line["answer"]["faces"][0] = line["answer"]["faces"][0] % 6 + 1


def forked():
    """Thirty steps, of which all but two are then left behind, and twenty more."""
    with new_story() as story:
        play(story, 30)
        while len(story.branch) > 3:
            branches.undo(story)
        return play(story, 20).path


@pytest.mark.parametrize("game", GAMES)
def test_an_honest_story_holds(duet, game):
    lines = lines_of(saved(10_000, game))
    rolls = sum(line.get("by") == "dice" for line in lines)
    code, out, _ = duet("verify")
    assert code == 0
    assert f"{len(lines) - 1} steps on 1 branch," in out
    assert f"{rolls} rolls came from seed 3" in out


@pytest.mark.parametrize("game", GAMES)
def test_every_changed_die_is_named_though_later_moves_break_too(duet, game):
    path = saved(60, game)
    honest = path.read_bytes()
    for number in [line["id"] for line in lines_of(path) if line.get("by") == "dice"]:
        path.write_bytes(honest)
        change_a_die((lines := lines_of(path))[number])
        rewrite(path, lines)
        code, out, err = duet("verify", path)
        assert (code, out) == (1, "")
        assert f"step {number} shows" in err


@pytest.mark.parametrize(
    ("spoil", "named"),
    [
        (lambda lines: lines[3]["answer"].update(character="nobody"), "step 3 breaks the rules"),
        (lambda lines: lines.pop(12), "step 12 is missing"),
        (lambda lines: lines[12].update(parent=8), "step 12 breaks the rules"),
        (lambda lines: lines.insert(5, b"garbage"), "after step 4"),
        (lambda lines: lines[0].update(seed=4), "but the seed gives"),
        (lambda lines: first_roll(lines).update(by="typed"), "does not allow"),
        (lambda lines: first_roll(lines).update(by="human"), "neither as rolled nor as typed"),
        (lambda lines: lines[1].update(by="dice"), "step 1 is marked as dice"),
    ],
)
def test_the_first_step_that_fails_is_named(duet, spoil, named):
    path = saved()
    spoil(lines := lines_of(path))
    rewrite(path, lines)
    code, _, err = duet("verify")
    assert code == 1
    assert named in err


def test_a_road_not_taken_is_checked_too(duet):
    path = forked()
    assert "50 steps on 2 branches" in duet("verify")[1]
    change_a_die(roll := first_roll(lines := lines_of(path)))
    rewrite(path, lines)
    assert Story.read(path).depth(roll["id"]) is None
    assert f"step {roll['id']} shows" in duet("verify")[2]


def test_typed_dice_are_reported_as_such(duet):
    with new_story("one-page", typed_dice=True) as story:
        story.play({"faces": [6, 6, 6, 6]}, "typed")
    code, out, _ = duet("verify")
    assert code == 0
    assert "1 roll of real dice, typed in, cannot be checked: step 1." in out


def recovered(duet, path, lines):
    rewrite(path, lines)
    before = path.read_bytes()
    code, out, _ = duet("recover", path.stem)
    assert (code, path.read_bytes()) == (0, before)
    copy = library.find(out.split()[-1])
    assert copy.with_suffix(".md").exists()
    assert verify(copy).steps == int(out.split()[1])
    return Story.read(copy)


def test_recovery_keeps_the_play_before_the_damage_and_the_veils_after_it(duet):
    with new_story() as story:
        play(story, 30).note(Veil(step=4))
    (lines := lines_of(story.path))[20] = b"\xff\0\0"
    copy = recovered(duet, story.path, lines)
    assert [node.step for node in copy.branch] == [node.step for node in story.branch[:20]]
    assert reading.text_of(copy, copy.branch[4]) == ""
    assert copy.notes.title == "The Pond (recovered)"
    with Story.open(copy.path) as again:
        assert play(again).finished


def test_damage_on_an_old_branch_costs_the_current_one_nothing(duet):
    path = forked()
    whole = Story.read(path)
    del (lines := lines_of(path))[10]
    copy = recovered(duet, path, lines)
    assert copy.head.state == whole.head.state
    assert [b.text for b in reading.beats(copy)] == [b.text for b in reading.beats(whole)]


def test_recovery_stops_at_an_illegal_move(duet):
    path = saved()
    (lines := lines_of(path))[3]["answer"]["dream"] = "flying"
    assert len(recovered(duet, path, lines).steps) == 2


def test_what_can_be_read_of_a_newer_format_is_recovered(duet):
    lines = lines_of(path := saved())
    lines[0].update(duet=FORMAT + 1, rules=7, weather="fine")
    lines.insert(5, {"type": "song", "at": 4})
    assert len(recovered(duet, path, lines).steps) == 30


def test_a_sound_story_is_not_copied(duet):
    saved()
    assert "nothing to recover" in duet("recover")[1]
    assert len(library.entries()) == 1


@pytest.mark.parametrize(
    ("first", "advice"), [({"game": "chess"}, "Update Duet"), ({"seed": None}, "transcript")]
)
def test_what_cannot_be_recovered_says_what_else_to_try(duet, first, advice):
    (lines := lines_of(path := saved()))[0].update(first)
    rewrite(path, lines)
    code, _, err = duet("recover")
    assert (code, len(library.entries())) == (1, 1)
    assert advice in err
