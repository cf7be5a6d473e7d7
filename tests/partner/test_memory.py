"""Long stories in small contexts, and words that must never come back."""

import pytest
from fake_server import FakeServer
from games.table import plain
from partner.playing import (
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

from duet.core.ask import PASSAGE_LIMIT
from duet.core.errors import IllegalAnswer
from duet.llm.choose import choose_model
from duet.llm.types import ModelError
from duet.session import controls, speaking
from duet.story import branches

games = pytest.mark.parametrize("game", GAMES)


@pytest.fixture
def long_story(sit):
    def start(game, context=2048, turns=500, **model):
        scenario = plain(game)
        if game == "one-page":
            scenario = scenario.but(scenes=scenario.scenes[:3] * 100)
        scripted = Scripted(context=context, **model)
        return sit(game, scripted, ["Zclowns"], scenario=scenario, turns=turns), scripted

    return start


def partner_says(session, model, text):
    """Play until the last passage is the partner's, and is that text."""
    play(session, writes)
    ask = play(
        session, lambda ask: session.story.passages[-1:] and session.story.passages[-1].step.model
    )
    model.passages = [text]
    controls.retell(session)
    return ask


def assert_never_sent_again(session, model, word):
    mark = len(model.requests)
    assert word not in controls.out_of_character(session, "Where were we?")
    play(session, writes)
    controls.ideas(session)
    play_until_folded(session)
    play(session, answers=4)
    assert word not in model.sent_since(mark) + session.transcript.read_text("utf-8")
    assert word not in repr(controls.recap(session))


@pytest.mark.parametrize(
    ("game", "small", "turns"),
    [("one-page", False, 500), ("one-page", True, 30), ("still-moment", True, 25)],
)
def test_a_long_story_fits_in_4096_tokens_and_forgets_no_fact(long_story, game, small, turns):
    session, model = long_story(game, 4096, turns, small=small)
    play(session, writes)
    controls.pin(session, "The key is under the ZSTONE.")
    controls.keep_out(session, "ZWASPS")
    mark = len(model.narrations)
    play(session)  # The model refuses any request that would not fit.

    story, scenario = session.story, session.story.header.scenario
    assert story.finished and f" {turns} " in story.game.board(story.head.state).status
    names = [who.name for who in story.game.cast(story.head.state)]
    standing = ["ZSTONE", "ZWASPS", "Zclowns", *scenario.limits]
    for request in model.narrations[mark:]:
        assert all(each in text_of(request) for each in standing)
        assert small or all(each in text_of(request) for each in (scenario.premise, *names))
    # A small model writes apart from the story, so it needs no summary.
    assert small or story.summary().text in text_of(model.narrations[-1])
    assert len(story.notes.summaries) < len(story.passages) / 20


def test_the_dream_is_in_every_prompt_after_a_fold(long_story):
    session, model = long_story("still-moment")
    play_until_folded(session)
    for _ in range(8):
        dream = play(session, writes, answers=20).situation.variables()["dream"]
        session.submit(session.head, {})
        assert f"“{dream}”" in model.narrations[-1].messages[-1].content


def test_the_board_is_in_every_prompt_after_a_fold(long_story):
    session, model = long_story("one-page")
    play_until_folded(session)
    for _ in range(8):
        play(session, writes, answers=20)
        board = session.story.game.board(session.story.head.state)
        session.submit(session.head, {})
        sent = text_of(model.narrations[-1])
        items = (item for group in board.groups if group.kind != "hero" for item in group.items)
        assert all(item.label in sent for item in items if not item.gone)


def test_when_the_server_finds_a_prompt_too_long_the_story_is_folded_and_goes_on(sit):
    with FakeServer(context=8000) as server:
        session = sit("still-moment", choose_model("fake", server.url), turns=10)
        play(session, lambda ask: len(session.story.passages) > 20)
        assert not session.story.summary()
        server.faults = ["overflow"]
        play(session)
    assert session.story.finished and session.story.summary() and not session.view.notices


def test_a_context_far_smaller_than_claimed_is_found_out(long_story):
    session, model = long_story("still-moment", 16_000, turns=30)
    play(session, lambda ask: len(session.story.passages) > 40)
    model.true_size = 2500
    play(session)
    assert session.story.finished


def test_a_context_too_small_for_the_setting_says_so_and_loses_nothing(long_story):
    session, _ = long_story("still-moment", 300)
    say(session, "Hello.")
    with pytest.raises(ModelError, match="--context"):
        session.advance()
    assert texts(session) == ["Hello."]


@games
@pytest.mark.parametrize("filler", ["and so on ", "池"], ids=["latin", "cjk"])
def test_a_pasted_passage_larger_than_the_context_is_kept_whole(long_story, game, filler):
    session, model = long_story(game, small=True)
    pasted = f"ZFIRST {filler * (90_000 // len(filler))} ZLAST"
    say(session, pasted)
    play(session, answers=8)
    assert pasted in texts(session) and pasted in session.transcript.read_text("utf-8")
    assert "ZFIRST" in model.sent_since() and "ZLAST" in model.sent_since()
    with pytest.raises(IllegalAnswer, match="limit"):
        say(session, "x" * (PASSAGE_LIMIT + 1))


def test_endless_talk_at_one_question_does_not_block_the_story(long_story):
    session, model = long_story("still-moment")
    say(session, "Hello.")
    for number in range(20):
        controls.out_of_character(session, f"Remark{number}x " + "and more " * 200)
    session.advance()
    assert "Remark19x" in text_of(model.narrations[-1])


@pytest.mark.parametrize(("characters", "whole"), [(6600, True), (20_000, False)])
def test_a_long_move_is_sent_whole_or_the_player_is_told(long_story, characters, whole):
    session, model = long_story("still-moment", 8192)
    play(session, writes)
    half = "And so we walk on. " * (characters // 38)
    speaking.submit(session, session.head, {"text": f"{half}ZMIDDLE. {half}"})
    session.advance()
    assert ("ZMIDDLE" in model.sent_since()) == whole == (not session.view.notices)


def test_remarks_outlast_a_summary_until_the_player_is_told(long_story):
    session, model = long_story("still-moment", 3000)
    say(session, "Hello.")
    remarks = [f"More of thing {number}, please." for number in range(60)]
    for remark in remarks[:4]:
        controls.out_of_character(session, remark)
    play_until_folded(session)
    assert all(remark in text_of(model.narrations[-1]) for remark in remarks[:4])
    assert not session.view.notices
    for remark in remarks[4:]:
        controls.out_of_character(session, remark)
    assert remarks[0] in session.view.notices[0]


def test_facts_stop_before_they_crowd_out_the_story(long_story):
    session, _ = long_story("still-moment")
    with pytest.raises(IllegalAnswer, match="Remove one"):
        for number in range(100):
            controls.pin(session, f"Fact {number} is that " + "it rains " * 20)
    play_until_folded(session)


@games
def test_undone_words_are_in_no_later_prompt(long_story, game):
    session, model = long_story(game)
    play(session, answers=6)
    play(session, writes)
    before = session.head
    say(session, "I set the ZBARN alight.")
    controls.pin(session, "The wind is ZWEST.")
    controls.out_of_character(session, "More ZRAIN, please.")
    play_until_folded(session)
    assert "ZBARN" in session.story.summary().text

    while session.head != before:
        controls.undo(session)
    assert_never_sent_again(session, model, "ZBARN")
    # What the player pinned or said outside the story outlasts an undo.
    assert all(word in text_of(model.narrations[-1]) for word in ("ZWEST", "ZRAIN"))


@games
@pytest.mark.parametrize("then", ["retold", "retelling fails", "resumed"])
def test_veiled_words_are_in_no_later_prompt(sit, long_story, game, then):
    session, model = long_story(game)
    play(session, writes)
    model.passages = ["A ZSPIDER drops from above."]
    session.submit(session.head, {})
    # A veil takes the partner's answers since, and any remark that quotes the passage.
    for remark in ("Why that?", "Really, a ZSPIDER drops from above?"):
        assert "ZSPIDER" in controls.out_of_character(session, remark)
    state, mark = session.story.head.state, len(model.requests)

    assert controls.veil(session)
    if then == "retold":
        controls.retell(session)
    elif then == "retelling fails":
        model.passages = [ModelError("Down.")]
        with pytest.raises(ModelError):
            controls.retell(session)
    else:
        session = sit(game, model, resume=session)
    assert session.story.head.state == state
    assert_never_sent_again(session, model, "ZSPIDER")
    assert "ZSPIDER" not in model.sent_since(mark)
    assert "ZSPIDER" in session.story.path.read_text("utf-8")


@games
def test_a_veil_after_a_retelling_or_an_edit(long_story, game):
    session, model = long_story(game)
    play(session, answers=6)
    partner_says(session, model, "A ZSPIDER drops from above.")
    assert controls.veil(session)
    controls.edit(session, "A ZSPIDER, but a small one.")
    controls.veil(session)
    assert not any("ZSPIDER" in told.text for told in controls.tellings(session))
    assert_never_sent_again(session, model, "ZSPIDER")


@games
def test_a_veil_holds_on_other_branches_and_takes_their_summaries(long_story, game):
    session, model = long_story(game)
    say(session, "I confess to the ZCRIME.")
    confession = session.head
    play_until_folded(session)
    tip = session.head
    assert "ZCRIME" in session.story.summary().text

    controls.switch(session, confession)
    assert not controls.veil(session, "confessions")
    controls.switch(session, tip)
    assert session.story.summary() is None
    assert_never_sent_again(session, model, "ZCRIME")
    assert "confessions" in model.narrations[-1].messages[0].content


def test_a_model_that_repeats_the_veiled_words_is_asked_again_and_never_kept(long_story):
    session, model = long_story("still-moment")
    veiled = "A ZSPIDER drops from above and lands on the picnic."
    partner_says(session, model, veiled)
    controls.veil(session)
    model.passages = [veiled, veiled]
    with pytest.raises(ModelError, match="veiled"):
        controls.retell(session)
    model.passages = [veiled.replace("picnic", "picnic rug"), "Leaves fall."]
    controls.retell(session)
    assert texts(session)[-1] == "Leaves fall."


def test_an_edit_of_an_old_passage_reaches_the_summary_and_keeps_the_play(long_story):
    session, model = long_story("still-moment")
    say(session, "My dog is ZREX.")
    step = session.head
    play_until_folded(session)
    head = session.head
    controls.edit(session, "My dog is ZFIDO.", step)
    assert session.head == head
    assert_never_sent_again(session, model, "ZREX")
    assert "ZFIDO" in session.story.summary().text


@games
def test_the_summary_follows_undo_and_branches(long_story, game):
    session, model = long_story(game)
    play(session, writes)
    fork, roads = session.head, {}
    for word in ("ZNORTH", "ZSOUTH"):
        controls.switch(session, fork)
        assert session.story.summary() is None
        say(session, f"I go {word}.")
        play_until_folded(session)
        roads[word] = session.story.summary()
    assert "ZNORTH" not in roads["ZSOUTH"].text

    controls.switch(session, branches.others(session.story)[0].tip)
    assert session.story.summary() == roads["ZNORTH"]
    assert_never_sent_again(session, model, "ZSOUTH")


def test_the_summary_can_be_read_and_corrected(sit, long_story):
    session, model = long_story("still-moment")
    with pytest.raises(IllegalAnswer, match="no summary"):
        controls.correct_summary(session, "Too soon.")
    say(session, "I have a ZSISTER.")
    play_until_folded(session)
    assert "ZSISTER" in controls.recap(session).summary
    for wrong in (" ", "far too long " * 500):
        with pytest.raises(IllegalAnswer):
            controls.correct_summary(session, wrong)

    controls.correct_summary(session, "He has a ZBROTHER.")
    session, mark = sit("still-moment", model, resume=session), len(model.requests)
    play_until_folded(session)
    assert "ZBROTHER" in session.story.summary().text and "ZSISTER" not in model.sent_since(mark)
    assert beats(session, "prose")[0].text == "I have a ZSISTER."


@pytest.mark.parametrize("small", [False, True])
def test_only_a_question_about_a_fact_holds_a_small_model_to_it(sit, small):
    sent = []
    for words in ("I pat your dog. Nice day?", "What is your dog called?"):
        model = Scripted(small=small)
        session = sit("still-moment", model)
        controls.pin(session, "Samantha's dog is ZREX.")
        say(session, words)
        session.advance()
        sent.append(model.narrations[-1])
    assert all("ZREX" in r.messages[-1].content for r in sent)
    assert (sent[1].temperature < sent[0].temperature) == small
    assert [request.favour for request in sent] == [(), ("ZREX",) if small else ()]


def test_an_everyday_verb_does_not_bring_up_a_fact(sit):
    model = Scripted(small=True)
    session = sit("still-moment", model)
    controls.pin(session, "Samantha keeps a diary in the ZSHED.")
    say(session, "Why do you keep coming here?")
    session.advance()
    request = model.narrations[-1]
    assert not request.favour and "ZSHED" not in request.messages[-1].content.partition("Why")[2]
