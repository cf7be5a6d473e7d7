"""`duet verify`."""

import pytest
from story.telling import lines_of, new_story, play, rewrite, saved

from duet.games.registry import GAMES
from duet.story import branches
from duet.story.story import Story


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
