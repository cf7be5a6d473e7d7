"""A small GM tells an action apart from the story."""

from games.table import plain
from partner.playing import Scripted, play, play_to, say, text_of

from duet.core.scenario import Lore
from duet.partner.requests import STORY_SLOT
from duet.session import controls


def quest(sit, model, **plan):
    session = sit("one-page", model, typed_dice=True, **plan)
    play_to(session, "deed")
    return session


def act(session, model, deed, face=6, name=None):
    """The request for the telling of one action."""
    model.forms = ["Athletics", *([name] if name else [])]
    say(session, deed)
    play_to(session, "dice")
    told = len(model.narrations)
    session.submit(session.head, {"faces": str(face)})
    play_to(session, "deed")
    return model.narrations[told]


def test_the_teller_hears_this_deed_last_and_none_of_its_own_earlier_tellings_but_one(sit):
    model = Scripted(small=True)
    session = quest(sit, model)
    first = act(session, model, "I kick the wolf with my ZLEFT foot.")
    second = act(session, model, "I kick the wolf with my ZRIGHT foot.")
    assert "ZRIGHT" in second.messages[-1].content.partition("ZLEFT")[2]
    assert text_of(second).count("Passage ") == 1
    assert second.messages[:-1] == first.messages[:-1]
    assert second.slot == first.slot != STORY_SLOT


def test_the_teller_heeds_limits_facts_remarks_lore_and_hints(sit):
    lore = (
        Lore(text="ZALWAYS"),
        Lore(keys=("wolf",), text="ZKEYED"),
        Lore(keys=("x",), text="ZNO"),
    )
    scenario = plain("one-page").model_copy(update={"lore": lore})
    model = Scripted(small=True)
    session = quest(sit, model, scenario=scenario)
    controls.pin(session, "The wolf is ZLAME.")
    controls.keep_out(session, "Spiders")
    controls.out_of_character(session, "More ZRAIN, please.")
    act(session, model, "I kick the wolf.")
    controls.retell(session, "ZSLOWER")
    request = model.narrations[-1]
    wanted = ("ZALWAYS", "ZKEYED", "ZLAME", "Spiders", "ZRAIN", "ZSLOWER", "I kick the wolf.")
    assert all(each in text_of(request) for each in (*wanted, *scenario.limits))
    assert "ZNO" not in text_of(request) and {"spider", "spiders"} <= set(request.avoid)


def test_a_veiled_deed_does_not_reach_the_teller(sit):
    model = Scripted(small=True)
    session = quest(sit, model)
    say(session, "I kick the ZSPIDER.")
    controls.veil(session)
    mark = len(model.requests)
    play(session, answers=8)
    assert len(model.narrations) > 1 and "ZSPIDER" not in model.sent_since(mark)


def test_a_small_context_gets_fewer_examples(sit):
    sizes = []
    for context in (512, 4096):
        model = Scripted(context=context, small=True)
        sizes.append(len(act(quest(sit, model), model, "I kick the wolf.").messages))
    assert 2 < sizes[0] < sizes[1]


def test_a_large_model_is_told_the_whole_story_and_denied_no_word(sit):
    model = Scripted()
    session = sit("one-page", model, turns=4)
    controls.keep_out(session, "spiders")
    play(session)
    assert all(request.slot == 0 and not request.avoid for request in model.requests)
