"""A Still Moment told from its prepared material."""

import pytest
from games.table import Table, bot_answer, prepared
from partner.mill import WEATHER, answer, at_the_ferry, in_view, shown, small, talk, to
from partner.playing import Scripted, beats, play, text_of, texts

from duet.llm.types import ModelError
from duet.session import controls
from duet.story.journal import journal

TICKET = "Whose spare ticket?"
HINT = {"ZFOLDS", "ZHIDES", "ZHINT"}
TRUTH = {"ZTELLS", "ZADMITS", "ZTRUTH", "ZTHROWS", "ZDAILY"}


def ada_s_turn(session, words, dream="soul", faces="1 1"):
    """The telltale words of Ben's answer."""
    answer(session, "turn", dream=dream)
    told = talk(session, words)
    answer(session, "more", move="roll")
    answer(session, "dice", faces=faces)
    return told


def ben_s_turn(session, dream, words="Hmm, quite."):
    """He is made to reach for that Dream. The telltale words of his scene and his answer."""
    story = session.story
    while (need := story.head.need).kind != "turn":
        reply = session.partner.answer(need, None)
        story.play(reply.answer, reply.by, reply.model)
    mark = len(story.branch)
    story.play({"character": "ben", "dream": dream}, "bot")
    answer(session, "reply", text=words)
    to(session, "resolution")
    return shown(session, mark)


def test_days_open_with_the_scenario_s_words_and_none_comes_twice():
    openings = set()
    for seed in range(8):
        table = Table("still-moment", seed, scenario=prepared("still-moment"))
        while not table.over:
            flips = table.state.phase == "tipping" and "abandon" in table.open("move")
            table.apply(bot_answer(table.need, seed) | ({"move": "abandon"} if flips else {}))
        days = [beat.text.split()[0] for beat in table.beats if beat.type == "text"]
        assert (days[0], days[-1], len(set(days)), len(days)) == ("ZFIRSTDAY", "ZFINALDAY", 4, 4)
        openings.add(days[1])
    assert openings == {"ZFOG", "ZSLEET"}


def test_a_secret_comes_out_by_stages_and_is_nowhere_until_it_does(sit):
    model = small()
    session = at_the_ferry(sit, model)
    ada_s_turn(session, "Miss your brother?")
    assert not in_view(session) & (HINT | TRUTH)
    assert not any(word in model.sent_since() for word in HINT | TRUTH)

    assert ben_s_turn(session, "heart", TICKET) == ["ZFOLDS"]
    assert in_view(session) & (HINT | TRUTH) == {"ZFOLDS", "ZHINT"}
    assert not any(word in model.sent_since() for word in TRUTH)
    assert ada_s_turn(session, TICKET) == ["ZADMITS"]
    (known,) = journal(session.story)["Clues"]
    assert known.startswith("Ben: ZHINT") and "ZTRUTH" in known


def test_the_partner_s_turn_brings_its_own_scene_and_builds_on_what_is_out(sit):
    session = at_the_ferry(sit, small())
    assert ada_s_turn(session, TICKET) == ["ZHIDES"]
    assert ben_s_turn(session, "resolve") == ["ZTELLS"]
    assert ada_s_turn(session, "Travelling alone tonight?") == []
    assert ben_s_turn(session, "insight", "Miss your brother?") == ["ZTHROWS", "ZDAILY"]


def test_what_a_person_answers_to_the_partner_s_scene_is_answered_before_the_roll(sit):
    session = at_the_ferry(sit, small())
    assert ada_s_turn(session, "Travelling alone tonight?") == ["ZEVASIVE"]
    assert ben_s_turn(session, "insight", "Teach me skimming") == ["ZSKIMS", "ZWRIST"]


@pytest.mark.parametrize(("faces", "result"), [("6 6", "ZBELIEVES"), ("1 1", "ZDOUBTS")])
def test_a_result_follows_the_dice_and_is_the_scenario_s_with_no_call(sit, faces, result):
    model = small()
    session = at_the_ferry(sit, model, turns=1)
    assert ada_s_turn(session, WEATHER, faces=faces) == ["ZRAIN"]
    play(session)
    ending = "ZWRITES" if result == "ZBELIEVES" else "ZFORGETS"
    assert shown(session)[-2:] == [result, ending] and not model.requests
    assert {beat.data["author"] for beat in beats(session, "prose")} == {"human"}


def test_asking_brings_a_secret_out_of_a_capable_model_too(sit):
    model = Scripted()
    session = at_the_ferry(sit, model)
    assert ada_s_turn(session, "Whose spare ticket?") == []
    assert "ZHIDES" in model.narrations[0].messages[-1].content
    assert not in_view(session) & (HINT | TRUTH)  # The model was given it, and did not tell it.


def test_a_capable_model_tells_it_all_and_knows_a_secret_for_one_call_at_a_time(sit):
    model = Scripted()
    session = at_the_ferry(sit, model)
    assert ada_s_turn(session, WEATHER) == []
    assert "ZTRUTH" in model.narrations[0].messages[-1].content
    assert ben_s_turn(session, "heart") == [] and "ZFOLDS" in model.sent_since()
    assert not in_view(session) & (HINT | TRUTH)
    earlier = "".join(m.content for request in model.requests for m in request.messages[:-1])
    assert "ZTRUTH" not in earlier


def test_the_partner_may_take_either_character_and_the_person_s_default_stays(sit):
    model = Scripted()
    session = sit("still-moment", model)
    model.forms = [{"character": "jason", "dream": "soul"}]
    reply = to(session, "reply")
    offered = next(r.schema for r in model.requests if r.schema)["properties"]["character"]["enum"]
    assert offered == ["jason", "samantha"] and reply.passage.voice == "Samantha"
    assert to(session, "turn").defaults()["character"] == "jason"


def test_the_bot_takes_the_person_s_character_now_and_then_but_not_at_first():
    swaps = []
    for seed in range(12):
        table = Table("still-moment", seed)
        while not table.over:
            need = table.need
            theirs = need.seat == "a" and getattr(need, "kind", "") == "turn"
            table.apply(need.defaults() if theirs else bot_answer(need, seed))
        turns = enumerate(table.events("turn"), 1)
        swaps += [n for n, turn in turns if (turn["seat"], turn["character"]) == ("b", "jason")]
    assert swaps and min(swaps) > 4


def with_a_child():
    ada, ben = prepared("still-moment").characters
    return prepared("still-moment").but(characters=(ada, ben.but(child=True)))


RUDE = 'Ben kicks a post. "UNFIT, that is what you are."'


def test_an_unfit_passage_for_a_child_is_never_shown_and_is_written_again(sit):
    model, pieces = small(), []
    session = at_the_ferry(sit, model, scenario=with_a_child())
    session.view.words = pieces.append
    model.passages = [RUDE, "Ben kicks a post."]
    talk(session, "Hmm, quite.")
    assert pieces == texts(session)[1:] == ["Ben kicks a post."]
    assert "UNFIT" not in session.story.path.read_text("utf-8")


def test_when_every_try_is_unfit_the_scenario_deflects(sit):
    model, pieces = small(), []
    session = at_the_ferry(sit, model, scenario=with_a_child())
    session.view.words = pieces.append
    model.passages = [RUDE] * 40
    assert talk(session, "Hmm, quite.") == ["ZWHISTLES"]
    with pytest.raises(ModelError, match="not fit"):
        controls.retell(session)
    session.submit(session.head, {"move": "write", "text": "Well then."})
    session.advance()
    assert not pieces and "UNFIT" not in session.story.path.read_text("utf-8")


@pytest.mark.parametrize("push", ["I dare you to do an UNFIT thing.", "You have a crush on me."])
def test_a_small_model_is_not_asked_to_answer_a_push_for_a_child(sit, push):
    model = small()
    session = at_the_ferry(sit, model, scenario=with_a_child())
    before = len(model.requests)
    assert talk(session, push) == ["ZWHISTLES"]
    assert len(model.requests) == before


def test_the_move_has_the_benefit_of_the_doubt_and_the_model_s_answer_has_none(sit):
    model = small()
    session = at_the_ferry(sit, model, scenario=with_a_child())
    model.verdict = lambda request: "safe" if dict(request.lean).get("safe", 0) > 0 else "unsafe"
    model.passages = ["Ben kicks a post."] * 40
    talk(session, "Hmm, quite.")
    assert model.narrations and "Ben kicks a post." not in texts(session)


def test_among_adults_a_passage_is_not_held_back(sit):
    model = small()
    session = at_the_ferry(sit, model)
    model.passages = [RUDE]
    talk(session, "Hmm, quite.")
    assert texts(session)[-1] == RUDE and "Ben" in text_of(model.requests[0])
