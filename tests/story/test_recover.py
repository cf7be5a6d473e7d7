"""`duet recover` saves all that it can, and gives a true account of the rest."""

import random
import re

import pytest
from story.telling import lines_of, new_story, play, rewrite, saved, words

from duet import export, scenarios
from duet.export.live import LiveTranscript
from duet.games.registry import GAMES
from duet.story import branches, library, reading
from duet.story.records import FORMAT, Veil
from duet.story.recover import recover
from duet.story.story import Story
from duet.story.verify import verify


def recovered(duet, path):
    """The copy, the account of it, and any warning."""
    before = path.read_bytes()
    code, out, err = duet("recover", path.stem)
    assert (code, path.read_bytes()) == (0, before), err
    copy = library.find(out.split()[-1])
    assert copy.with_suffix(".md").exists()
    assert verify(copy).steps == int(out.split()[1])
    return Story.read(copy), out, err


def spoil(path, change):
    change(lines := lines_of(path))
    rewrite(path, lines)
    return path


def moves(story):
    return [{**node.step.answer, "text": ""} for node in story.branch[1:]]


def told(story):
    return [reading.text_of(story, node) for node in story.passages]


@pytest.mark.parametrize("game", GAMES)
def test_one_bad_byte_anywhere_costs_no_step_and_at_most_a_character(game):
    whole, chance = Story.read(path := saved(24, game)), random.Random(game)
    sound = path.read_bytes()
    header = sound.index(b"\n")
    places = [*chance.sample(range(header, len(sound) - 1), 40), *chance.sample(range(330), 6)]
    for at in [header, *places]:
        path.write_bytes(sound[:at] + chance.choice([b"\xff", b"\0", b"\n"]) + sound[at + 1 :])
        if (result := recover(path)) is None:
            assert path.read_bytes() == sound
            continue
        copy = Story.read(result.path)
        # A name that was typed, such as a harm's, can lose a character as a passage can.
        marred = str(moves(copy))
        pattern = re.escape(marred).replace("\ufffd", ".")
        assert re.fullmatch(pattern, str(moves(whole))), (at, result.account)
        changed = [new for new, old in zip(told(copy), told(whole), strict=True) if new != old]
        assert len(changed) <= 1 and all("\ufffd" in text and len(text) > 15 for text in changed)
        spoilt = len(changed) + marred.count("\ufffd")
        assert spoilt == " ".join(result.account).count("unreadable character") <= 1


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_a_log_that_was_saved_in_another_encoding_is_whole_again(duet, encoding):
    path = saved()
    text = path.read_text("utf-8").replace("\u2028物語 🎲", "").replace("\n", "\r\n")
    path.write_bytes(text.encode(encoding))
    assert "duet recover" in duet("export")[2]
    copy, out, _ = recovered(duet, path)
    assert (len(copy.steps), told(copy)[0]) == (30, "Passage 4: café")
    assert f"saved again as {encoding[:6].upper().replace('CP', 'Windows-')}" in out


@pytest.mark.parametrize("game", GAMES)
def test_a_step_that_is_gone_is_rebuilt_to_fit_the_play_after_it(game):
    whole, sound = Story.read(path := saved(30, game)), path.read_bytes()
    for gone in range(1, 22, 2):
        path.write_bytes(sound)
        result = recover(spoil(path, lambda lines: lines.pop(gone)))  # noqa: B023
        copy = Story.read(result.path)
        assert verify(copy.path).steps == 30 and result.may_unveil
        assert {*told(copy), words(gone)} >= set(told(whole))
        assert f"Step {gone} " in result.account[0]


def test_an_illegal_move_is_put_right(duet):
    whole = Story.read(path := saved())
    spoil(path, lambda lines: lines[3]["answer"].update(dream="flying"))
    copy, out, _ = recovered(duet, path)
    assert told(copy) == told(whole) and "Step 3 was lost in part" in out


def test_words_after_a_gap_too_wide_to_cross_go_to_a_file_but_not_veiled_ones(duet):
    with new_story() as story:
        last, veiled = play(story, 70).passages[-1].step.id, story.passages[-2].step.id
        story.note(Veil(step=veiled))
        story.note(Veil(step=4))
    path = spoil(story.path, lambda lines: lines.__setitem__(slice(10, 50), [b"\0" * 99]))
    copy, out, err = recovered(duet, path)
    assert (len(copy.steps), told(copy)[0]) == (9, "")
    assert "61 steps could not be replayed" in out and "veil" in err
    left_out = copy.path.with_suffix(".left-out.txt").read_text("utf-8")
    assert words(last) in left_out and words(veiled) not in left_out
    with Story.open(copy.path) as again:
        assert play(again).finished


@pytest.mark.parametrize(
    ("line", "stays_out", "warns"),
    [
        (b'{"type": "veil", "step": 5\xff', True, False),
        (b'{"type": "v\xffil", "step": 5}', True, False),
        (b'{"type": "veil", "step": \xff}', True, True),
        (b'{"type": "veil", "st', True, True),
        (b"\0\0\0\0\0\0\0\0", False, True),
    ],
)
def test_words_under_a_damaged_veil_stay_out_or_a_warning_comes(duet, line, stays_out, warns):
    copy, _, err = recovered(duet, spoil(saved(8), lambda lines: lines.insert(6, line)))
    assert len(copy.steps) == 8
    assert (b"Passage 5:" not in export.render(copy, "full", "md")) == stays_out
    assert ("may have been a veil" in err) == warns


def test_damage_on_an_old_branch_costs_the_current_one_nothing(duet):
    with new_story() as story:
        play(story, 30)
        while len(story.branch) > 3:
            branches.undo(story)
        play(story, 20)
    path = spoil(story.path, lambda lines: lines.__delitem__(slice(6, 28)))
    copy, _, _ = recovered(duet, path)
    assert (moves(copy), told(copy)) == (moves(story), told(story))


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("left", [0, 300])
def test_a_first_line_is_rebuilt_from_what_is_left_and_from_the_transcript(duet, game, left):
    scenario = scenarios.load(game, GAMES[game].default_scenario)
    with new_story(game, scenario.title, scenario=scenario, turns=9) as story:
        LiveTranscript(play(story, 24)).update()
    first, _, rest = story.path.read_bytes().partition(b"\n")
    story.path.write_bytes(first[:left] + b"\xff\xff\n" + rest)
    copy, out, _ = recovered(duet, story.path)
    assert (copy.head.state, told(copy)) == (story.head.state, told(story))
    assert "first line was damaged" in out


def test_with_no_seed_to_be_found_it_fails_and_saves_the_words(duet):
    path = spoil(saved(), lambda lines: lines[0].update(seed=None))
    code, out, err = duet("recover")
    assert (code, out, len(library.entries())) == (1, "", 1)
    assert "Too little is left" in err
    assert words(4) in path.with_suffix(".left-out.txt").read_text("utf-8")


def test_what_can_be_read_of_a_newer_format_is_recovered(duet):
    def newer(lines):
        lines[0].update(duet=FORMAT + 1, rules=7, weather="fine")
        lines.insert(5, {"type": "song", "at": 4})

    copy, out, _ = recovered(duet, spoil(saved(), newer))
    assert len(copy.steps) == 30 and "Line 6" in out


def test_a_sound_story_is_not_copied(duet):
    saved()
    assert "nothing to recover" in duet("recover")[1]
    assert len(library.entries()) == 1


@pytest.mark.parametrize("content", [b"", b"A shopping list.\n" * 20, bytes(range(256)) * 99])
def test_what_was_never_a_story_is_refused(duet, content):
    saved().write_bytes(content)
    code, _, err = duet("recover")
    assert (code, len(library.entries()), "Too little is left" in err) == (1, 1, True)


def test_a_game_that_this_duet_lacks_calls_for_an_update(duet):
    spoil(saved(), lambda lines: lines[0].update(game="chess"))
    assert "Update Duet" in duet("recover")[2]
