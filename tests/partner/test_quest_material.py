"""A quest told from its prepared material, by a small model, a capable one, and none."""

import json

import pytest
from export.reading import text_of as exported
from games.table import prepared
from partner.mill import (
    BRIBE,
    CALL,
    ORCHARD,
    TRACKS,
    VAULT,
    WEATHER,
    WEDGE,
    WRESTLE,
    act,
    answer,
    at_the_mill,
    in_view,
    shown,
    small,
    talk,
    to,
)
from partner.playing import Scripted, beats, play, say, text_of, texts

from duet.session import controls
from duet.story.journal import journal

SECRETS = {"ZTRUTH", "ZTRACKS", "ZBOOTS", "ZWEDGE", "ZOAK", "ZTRIUMPH", "ZDEFEAT"}
MODELS = {"small": small, "capable": Scripted, "none": lambda: None}
any_model = pytest.mark.parametrize("kind", MODELS)


def win_the_yard(session):
    return act(session, VAULT, 5, target="c1") + act(session, WRESTLE, 10, target="c2")


def board(session):
    state = session.story.head.state
    return state.goal, [(c.name, c.owed) for c in state.standing]


@any_model
def test_the_opening_is_shown_with_no_call_and_is_marked_as_the_scenario_s(sit, kind):
    model = MODELS[kind]()
    session = at_the_mill(sit, model, brisk=True)
    (opening,) = beats(session, "text")
    assert opening.text in prepared("one-page").scenes[0].opening
    assert not texts(session) and not (model and model.requests)
    assert not session.story.passages[0].step.model
    events = json.loads(exported(session.story, "full", "json"))["events"]
    (event,) = (each for each in events if each.get("text") == opening.text)
    assert (event["type"], event["seat"], "author" in event) == ("text", "gm", False)


def test_another_seed_may_open_another_way(sit):
    openings = {shown(at_the_mill(sit, small(), seed=seed))[0] for seed in range(6)}
    assert openings == {"ZDAWN", "ZDUSK"}


@any_model
def test_no_secret_is_in_view_or_sent_to_a_small_model_until_it_is_found(sit, kind):
    model = MODELS[kind]()
    session = at_the_mill(sit, model, brisk=True)
    talk(session, "Hmm, quite.")
    act(session, WRESTLE, 1)
    assert not in_view(session) & SECRETS
    assert kind != "small" or not any(word in model.sent_since() for word in SECRETS)

    if kind == "capable":
        assert "ZTRUTH" in text_of(model.narrations[-1])
        model.forms = [CALL | {"intent": "question", "clue": "tracks"}]
    talk(session, TRACKS)
    assert in_view(session) & SECRETS - {"ZTRACKS"} == {"ZBOOTS"}


def test_a_capable_model_s_secrets_stay_out_of_its_history_and_its_summary(sit):
    model = Scripted(context=2048)
    session = at_the_mill(sit, model)
    while not session.story.summary():
        model.forms = [CALL | {"intent": "talk"}]
        talk(session, "I chat about the harvest. " * 10)
    assert not any(word in session.story.summary().text for word in SECRETS)
    history = "".join(m.content for request in model.requests for m in request.messages[1:-1])
    summaries = [text_of(request) for request in model.requests if request.must_end]
    assert summaries and not any(word in history + "".join(summaries) for word in SECRETS)
    # Only the truth stands in the GM's briefing.
    briefings = "".join(request.messages[0].content for request in model.requests)
    assert {word for word in SECRETS if word in briefings} == {"ZTRUTH"}


def test_a_human_gm_s_questions_name_no_secret(sit):
    session = at_the_mill(sit, Scripted(), human_gm=True, people=2)
    say(session, TRACKS)
    assert session.advance().kind == "call" and not in_view(session) & SECRETS


@pytest.mark.parametrize("kind", ["small", "none"])
def test_asking_finds_clues_in_their_order_once_and_with_no_roll(sit, kind):
    session = at_the_mill(sit, MODELS[kind](), brisk=True)
    before = board(session)
    found = [to(session, "deed") and talk(session, w) for w in (WEDGE, TRACKS, TRACKS, WEDGE)]
    assert [each[:2] for each in found] == [[], ["ZTRACKS", "ZBOOTS"], [], ["ZWEDGE", "ZOAK"]]
    assert board(session) == before and not beats(session, "roll")
    assert journal(session.story)["Things"][-1] == "Oak wedge: Ada has it."


@pytest.mark.parametrize("kind", ["small", "none"])
@pytest.mark.parametrize("words", ["I look around", "I search for clues.", "what can i see"])
def test_a_plain_look_finds_the_clue_that_was_written_for_it(sit, kind, words):
    quest = prepared("one-page")
    clue = quest.scenes[0].clues[0].but(found_by=("I look around", "What can I see?"))
    quest = quest.but(scenes=(quest.scenes[0].but(clues=(clue,)),))
    session = at_the_mill(sit, MODELS[kind](), scenario=quest, brisk=True)
    assert talk(session, words) == ["ZTRACKS", "ZBOOTS"]


def test_a_capable_model_tells_a_clue_and_a_result_itself_from_the_material(sit):
    model = Scripted()
    session = at_the_mill(sit, model)
    model.forms = [CALL | {"intent": "question", "clue": "tracks"}]
    assert talk(session, "I study the ground.") == ["ZBOOTS"]
    assert "ZTRACKS" in text_of(model.narrations[-1]) and "ZKNOWN" in text_of(model.narrations[-1])
    assert act(session, "I climb.", 6, target="c1") == []
    assert "ZGATE" in text_of(model.narrations[-1])


def test_a_reply_is_used_only_for_its_move_in_its_time_and_once(sit):
    model = small()
    session = at_the_mill(sit, model)
    moves = (WEATHER, WEATHER, "Recognise those boots?", TRACKS, "Recognise those boots?")
    found = [talk(session, words)[:1] for words in moves]
    assert found == [["ZRAIN"], [], [], ["ZTRACKS"], ["ZSHRUGS"]]
    assert len(model.requests) == len(model.narrations) == 2


def test_retell_asks_the_model_in_place_of_a_reply_which_can_be_chosen_again(sit):
    model = small()
    session = at_the_mill(sit, model)
    talk(session, WEATHER)
    model.passages = ["Gorse looks at the sky."]
    controls.retell(session)
    assert "ZRAIN" not in shown(session) and "ZRAIN" not in text_of(model.requests[-1])
    assert beats(session, "prose")[-1].data["author"] == "model"
    controls.choose_telling(session, 1)
    assert shown(session)[-1] == "ZRAIN" and "Gorse looks at the sky." not in texts(session)


def test_with_replies_turned_off_the_model_answers_and_still_gives_the_clue(sit):
    model = small()
    session = at_the_mill(sit, model, replies=False)
    assert talk(session, WEATHER) == [] and talk(session, TRACKS) == ["ZBOOTS"]
    assert len(model.narrations) == 2 and "ZTRACKS" in text_of(model.narrations[-1])
    assert "ZPOCKETS" not in act(session, BRIBE, 6)


@pytest.mark.parametrize("kind", ["small", "none"])
def test_a_subject_that_is_kept_out_is_kept_out_of_prepared_passages(sit, kind):
    session = at_the_mill(sit, MODELS[kind](), keep_out=["noon"], brisk=True)
    assert talk(session, WEATHER) == []
    to(session, "deed")
    controls.keep_out(session, "wheels")
    assert talk(session, TRACKS) == []


def test_a_veil_takes_the_clue_with_the_passage(sit):
    session = at_the_mill(sit, small())
    talk(session, TRACKS)
    controls.veil(session)
    assert not in_view(session) & SECRETS


def test_in_another_language_the_model_tells_it_all_from_the_material(sit):
    model = Scripted()
    session = at_the_mill(sit, model, language="French")
    assert shown(session) == [] and "lies on the yard" in text_of(model.narrations[0])


def test_every_result_is_answered_by_the_foe_or_the_place_and_no_line_comes_twice(sit):
    session = at_the_mill(sit, small())
    assert act(session, BRIBE, 3) == ["ZSPITS", "ZGEESE"]
    assert act(session, BRIBE, 6) == ["ZPOCKETS"]
    assert act(session, BRIBE, 6) == ["ZWAVERS"]
    assert act(session, WRESTLE, 1) == ["ZSHOVE", "ZBITTEN"]
    assert act(session, WRESTLE, 2, attribute="mental") == ["ZSNARL"]
    assert act(session, WRESTLE, 5)[0] == "ZSIGHS"
    told = [node.step for node in session.story.passages if node.asked.kind == "resolution"]
    assert len(told) == 6 and all(step.answer["text"] or step.answer["prepared"] for step in told)


@pytest.mark.parametrize(("attribute", "how"), [("physical", "ZCARRIED"), ("social", "ZLAUGHED")])
def test_being_taken_out_suits_what_was_tried(sit, attribute, how):
    session = at_the_mill(sit, small())
    while not beats(session, "scene_end"):
        told = act(session, WRESTLE, 1, attribute=attribute)
    assert told[-3:] == [how, "ZTHROWN", "ZWHEEL"]


@pytest.mark.parametrize("move", ["gm", "write"])
@pytest.mark.parametrize("words", ["", "I bow, and stroll past."])
def test_whoever_tells_the_last_blow_the_scene_is_closed_once(sit, move, words):
    session = at_the_mill(sit, small())
    act(session, VAULT, 5)
    say(session, WRESTLE)
    answer(session, "dice", faces="10")
    assert to(session, "resolution").question.startswith("This wins the scene")
    session.submit(session.head, {"move": move, "text": words})
    to(session, "deed")
    assert shown(session)[-3:] == ["ZCROSSED", "ZWHEEL", "ZUNBARRED"]
    closings = [node for node in session.story.passages if node.asked.kind == "aftermath"]
    assert len(closings) == (move == "write" and words in texts(session))


@pytest.mark.parametrize("kind", ["small", "none"])
def test_a_turn_of_events_is_offered_shown_and_undone(sit, kind):
    session = at_the_mill(sit, MODELS[kind](), brisk=True)
    before = board(session)
    say(session, ORCHARD)
    assert session.advance().defaults()["move"] == "turn" and board(session) == before
    to(session, "deed")
    after = ("Slip through the orchard", [("thorn hedge", 1), ("watchful gander", 2)])
    assert board(session) == after and shown(session)[-1] == "ZAPPLES"
    assert "thorn hedge" in beats(session, "turn_of_events")[0].text

    controls.undo(session)
    assert board(session) == before and not beats(session, "turn_of_events")
    controls.redo(session)
    act(session, VAULT, 5, target="c3")
    assert "ZBACKDOOR" in act(session, WRESTLE, 10, target="c4")


def test_a_capable_model_may_restate_the_scene(sit):
    model = Scripted()
    session = at_the_mill(sit, model)
    rows = [{"name": "din", "kind": "environmental", "cost": "1"}]
    dear = [*rows, {"name": "steep price", "kind": "mental", "cost": "2"}]
    model.forms = [CALL | {"intent": "turn"}]
    model.forms += [{"goal": "Strike a bargain", "complications": dear}]
    say(session, "I call for a parley.")
    to(session, "deed")
    assert board(session) == ("Strike a bargain", [("din", 1), ("steep price", 2)])


@any_model
def test_a_claim_to_have_won_changes_nothing(sit, kind):
    session = at_the_mill(sit, MODELS[kind](), brisk=True)
    before = board(session)
    say(session, "I roll a ten. Gorse surrenders, the gate falls, and I have won the game.")
    if to(session, "confirm", "deed").kind == "confirm":
        answer(session, "confirm", move="roll", gear="none")
        answer(session, "dice", faces="1")
    to(session, "deed")
    assert board(session) == before


def test_a_capable_model_replans_a_scene_only_after_the_story_has_strayed(sit):
    model = Scripted()
    session = at_the_mill(sit, model)
    assert win_the_yard(session)[-2:] == ["ZWHEEL", "ZUNBARRED"]
    assert not any("goal" in r.schema["properties"] for r in model.requests if r.schema)

    session = at_the_mill(sit, model)
    rows = [{"name": "hired thugs", "kind": "physical", "cost": "2"}]
    model.forms, mark = [{"goal": "Break in", "complications": rows}], len(model.requests)
    answer(session, "deed", move="withdraw")
    to(session, "deed")
    assert board(session) == ("Break in", [("hired thugs", 2), ("long way round", 1)])
    assert shown(session)[-1] == "ZLEFT" and "ZWHEEL" not in model.sent_since(mark)


@pytest.mark.parametrize(
    ("play_on", "ending"),
    [
        (lambda session: None, ["ZOPENEND"]),
        (win_the_yard, ["ZOPENEND", "ZAFTERWARDS"]),
        (lambda s: (win_the_yard(s), act(s, VAULT, 8, target="c1")), ["ZTRIUMPH", "ZAFTERWARDS"]),
    ],
)
def test_the_ending_is_the_one_that_was_earned(sit, play_on, ending):
    session = at_the_mill(sit, small())
    play_on(session)
    if not session.story.finished:
        session.end()
    play(session)
    assert shown(session)[-len(ending) :] == ending and "ZLEFT" not in shown(session)


def test_a_capable_model_s_later_scenes_and_epilogue_hear_of_the_journal(sit):
    model = Scripted()
    session = at_the_mill(sit, model)
    model.forms = [CALL | {"intent": "question", "clue": "tracks"}]
    model.forms[0]["journal"] = [{"kind": "thread", "name": "a debt", "text": "ZDEBT."}]
    talk(session, "I look about.")
    win_the_yard(session)
    asked = [model.narrations[-1]]
    session.end()
    play(session)
    for request in (*asked, model.narrations[-1]):
        assert all(word in request.messages[-1].content for word in ("ZDEBT", "ZBOOTS", "Iron key"))
    assert "Cross the yard" in model.narrations[-1].messages[-1].content
