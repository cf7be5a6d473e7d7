"""Long stories in small contexts, and words that must never come back."""

import pytest
from fake_server import FakeServer
from partner.sitting import (
    GAMES,
    Scripted,
    beats,
    play,
    play_until_folded,
    say,
    text_of,
    texts,
    writes,
)

from duet import scenarios
from duet.core.ask import PASSAGE_LIMIT
from duet.core.errors import IllegalAnswer
from duet.llm.choose import choose_model
from duet.llm.types import TELLING_SLOT, ModelError
from duet.story import branches
from duet.ui import controls

games = pytest.mark.parametrize("game", GAMES)


@pytest.fixture
def long_story(sit):
    def start(game, context=2048, turns=500, **model):
        setting = scenarios.load(game, "pond" if game == "still-moment" else "dragon")
        setting = setting.model_copy(update={"scenes": setting.scenes[:3] * 100})
        scripted = Scripted(context=context, **model)
        return sit(game, scripted, ["ZCLOWNS"], scenario=setting, turns=turns), scripted

    return start


def partner_says(table, model, text):
    """Play until the last passage is the partner's, and is that text."""
    play(table, writes)
    ask = play(table, lambda ask: table.story.passages[-1:] and table.story.passages[-1].step.model)
    model.passages = [text]
    controls.retell(table)
    return ask


def assert_never_sent_again(table, model, word):
    mark = len(model.requests)
    assert word not in controls.out_of_character(table, "Where were we?")
    play(table, writes)
    controls.ideas(table)
    play_until_folded(table)
    play(table, answers=4)
    assert word not in model.sent_since(mark) + table.transcript.read_text("utf-8")
    assert word not in repr(controls.recap(table))


@pytest.mark.parametrize(
    ("game", "guided", "turns"),
    [("one-page", False, 500), ("one-page", True, 60), ("still-moment", True, 25)],
)
def test_a_long_story_fits_in_4096_tokens_and_forgets_no_fact(long_story, game, guided, turns):
    table, model = long_story(game, 4096, turns, guided=guided)
    play(table, writes)
    controls.pin(table, "The key is under the ZSTONE.")
    controls.keep_out(table, "ZWASPS")
    mark = len(model.narrations)
    play(table)  # The model refuses any request that would not fit.

    story, setting = table.story, table.story.header.setting
    assert story.finished and f" {turns} " in story.game.board(story.head.state).status
    names = [who.name for who in story.game.cast(story.head.state)]
    standing = ["ZSTONE", "ZWASPS", "ZCLOWNS", *setting.limits, *names]
    for request in model.narrations[mark:]:
        assert all(each in text_of(request) for each in standing)
        assert setting.premise in text_of(request) or request.slot == TELLING_SLOT
    assert story.summary().text in text_of(model.narrations[-1])
    assert 0 < len(story.notes.summaries) < len(story.passages) / 20


@games
def test_the_board_is_in_every_prompt_after_a_fold(long_story, game):
    table, model = long_story(game)
    play_until_folded(table)
    for _ in range(8):
        play(table, writes, answers=20)
        board = table.story.game.board(table.story.head.state)
        table.submit(table.head, {})
        sent = text_of(model.narrations[-1])
        assert all(item.label in sent for group in board.groups for item in group.items)


def test_when_the_server_finds_a_prompt_too_long_the_story_is_folded_and_goes_on(sit):
    with FakeServer(context=8000) as server:
        table = sit("still-moment", choose_model("fake", server.url), turns=10)
        play(table, lambda ask: len(table.story.passages) > 20)
        assert not table.story.summary()
        server.faults = ["overflow"]
        play(table)
    assert table.story.finished and table.story.summary() and not table.screen.notices


def test_a_context_far_smaller_than_claimed_is_found_out(long_story):
    table, model = long_story("still-moment", 16_000, turns=30)
    play(table, lambda ask: len(table.story.passages) > 40)
    model.true_size = 2500
    play(table)
    assert table.story.finished


def test_a_context_too_small_for_the_setting_says_so_and_loses_nothing(long_story):
    table, _ = long_story("still-moment", 300)
    say(table, "Hello.")
    with pytest.raises(ModelError, match="--context"):
        table.advance()
    assert texts(table) == ["Hello."]


@games
@pytest.mark.parametrize("filler", ["and so on ", "池"], ids=["latin", "cjk"])
def test_a_pasted_passage_larger_than_the_context_is_kept_whole(long_story, game, filler):
    table, model = long_story(game, guided=True)
    pasted = f"ZFIRST {filler * (90_000 // len(filler))} ZLAST"
    say(table, pasted)
    play(table, answers=8)
    assert pasted in texts(table) and pasted in table.transcript.read_text("utf-8")
    assert "ZFIRST" in model.sent_since() and "ZLAST" in model.sent_since()
    with pytest.raises(IllegalAnswer, match="limit"):
        say(table, "x" * (PASSAGE_LIMIT + 1))


def test_endless_talk_at_one_question_does_not_block_the_story(long_story):
    table, model = long_story("still-moment")
    say(table, "Hello.")
    for number in range(20):
        controls.out_of_character(table, f"Remark{number}x " + "and more " * 200)
    table.advance()
    assert "Remark19x" in text_of(model.narrations[-1])


def test_facts_stop_before_they_crowd_out_the_story(long_story):
    table, _ = long_story("still-moment")
    with pytest.raises(IllegalAnswer, match="Remove one"):
        for number in range(100):
            controls.pin(table, f"Fact {number} is that " + "it rains " * 20)
    play_until_folded(table)


@games
def test_undone_words_are_in_no_later_prompt(long_story, game):
    table, model = long_story(game)
    play(table, answers=6)
    play(table, writes)
    before = table.head
    say(table, "I set the ZBARN alight.")
    controls.pin(table, "The ZBARN is ash.")
    controls.out_of_character(table, "Was the ZBARN too much?")
    play_until_folded(table)
    assert "ZBARN" in table.story.summary().text

    while table.head != before:
        controls.undo(table)
    assert_never_sent_again(table, model, "ZBARN")


@games
@pytest.mark.parametrize("then", ["retold", "retelling fails", "resumed"])
def test_veiled_words_are_in_no_later_prompt(sit, long_story, game, then):
    table, model = long_story(game)
    play(table, writes)
    model.passages = ["A ZSPIDER drops from above."]
    table.submit(table.head, {})
    assert "ZSPIDER" in controls.out_of_character(table, "Why a ZSPIDER?")
    state, mark = table.story.head.state, len(model.requests)

    assert controls.veil(table)
    if then == "retold":
        controls.retell(table)
    elif then == "retelling fails":
        model.passages = [ModelError("Down.")]
        with pytest.raises(ModelError):
            controls.retell(table)
    else:
        table = sit(game, model, resume=table)
    assert table.story.head.state == state
    assert_never_sent_again(table, model, "ZSPIDER")
    assert "ZSPIDER" not in model.sent_since(mark)
    assert "ZSPIDER" in table.story.path.read_text("utf-8")


@games
def test_a_veil_after_a_retelling_or_an_edit(long_story, game):
    table, model = long_story(game)
    play(table, answers=6)
    partner_says(table, model, "A ZSPIDER drops from above.")
    assert controls.veil(table)
    controls.edit(table, "A ZSPIDER, but a small one.")
    controls.veil(table)
    assert not any("ZSPIDER" in told.text for told in controls.tellings(table))
    assert_never_sent_again(table, model, "ZSPIDER")


@games
def test_a_veil_holds_on_other_branches_and_takes_their_summaries(long_story, game):
    table, model = long_story(game)
    say(table, "I confess to the ZCRIME.")
    confession = table.head
    play_until_folded(table)
    tip = table.head
    assert "ZCRIME" in table.story.summary().text

    controls.switch(table, confession)
    assert not controls.veil(table, "confessions")
    controls.switch(table, tip)
    assert table.story.summary() is None
    assert_never_sent_again(table, model, "ZCRIME")
    assert "confessions" in model.narrations[-1].messages[0].content


def test_a_model_that_repeats_the_veiled_words_is_asked_again_and_never_kept(long_story):
    table, model = long_story("still-moment")
    veiled = "A ZSPIDER drops from above and lands on the picnic."
    partner_says(table, model, veiled)
    controls.veil(table)
    model.passages = [veiled, veiled]
    with pytest.raises(ModelError, match="veiled"):
        controls.retell(table)
    model.passages = [veiled.replace("picnic", "picnic rug"), "Leaves fall."]
    controls.retell(table)
    assert texts(table)[-1] == "Leaves fall."


def test_an_edit_of_an_old_passage_reaches_the_summary_and_keeps_the_play(long_story):
    table, model = long_story("still-moment")
    say(table, "My dog is ZREX.")
    step = table.head
    play_until_folded(table)
    head = table.head
    controls.edit(table, "My dog is ZFIDO.", step)
    assert table.head == head
    assert_never_sent_again(table, model, "ZREX")
    assert "ZFIDO" in table.story.summary().text


@games
def test_the_summary_follows_undo_and_branches(long_story, game):
    table, model = long_story(game)
    play(table, writes)
    fork, roads = table.head, {}
    for word in ("ZNORTH", "ZSOUTH"):
        controls.switch(table, fork)
        assert table.story.summary() is None
        say(table, f"I go {word}.")
        play_until_folded(table)
        roads[word] = table.story.summary()
    assert "ZNORTH" not in roads["ZSOUTH"].text

    controls.switch(table, branches.roads(table.story)[0].tip)
    assert table.story.summary() == roads["ZNORTH"]
    assert_never_sent_again(table, model, "ZSOUTH")


def test_the_summary_can_be_read_and_corrected(sit, long_story):
    table, model = long_story("still-moment")
    with pytest.raises(IllegalAnswer, match="no summary"):
        controls.correct_summary(table, "Too soon.")
    say(table, "I have a ZSISTER.")
    play_until_folded(table)
    assert "ZSISTER" in controls.recap(table).summary
    for wrong in (" ", "far too long " * 500):
        with pytest.raises(IllegalAnswer):
            controls.correct_summary(table, wrong)

    controls.correct_summary(table, "He has a ZBROTHER.")
    table, mark = sit("still-moment", model, resume=table), len(model.requests)
    play_until_folded(table)
    assert "ZBROTHER" in table.story.summary().text and "ZSISTER" not in model.sent_since(mark)
    assert beats(table, "prose")[0].text == "I have a ZSISTER."


@pytest.mark.parametrize("guided", [False, True])
def test_only_a_question_about_a_fact_holds_a_small_model_to_it(sit, guided):
    sent = []
    for words in ("I pat your dog. Nice day?", "What is your dog called?"):
        model = Scripted(guided=guided)
        table = sit("still-moment", model)
        controls.pin(table, "Samantha's dog is ZREX.")
        say(table, words)
        table.advance()
        sent.append(model.narrations[-1])
    assert all("ZREX" in r.messages[-1].content.rpartition("your dog")[2] for r in sent)
    assert (sent[1].temperature < sent[0].temperature) == guided
    assert [request.favour for request in sent] == [(), ("ZREX",) if guided else ()]


def test_an_everyday_verb_does_not_bring_up_a_fact(sit):
    model = Scripted(guided=True)
    table = sit("still-moment", model)
    controls.pin(table, "Samantha keeps a diary in the ZSHED.")
    say(table, "Why do you keep coming here?")
    table.advance()
    request = model.narrations[-1]
    assert not request.favour and "ZSHED" not in request.messages[-1].content.partition("Why")[2]
