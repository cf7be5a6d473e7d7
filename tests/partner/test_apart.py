"""A small GM tells an action apart from the story, by Duet's prompts and by the released ones."""

import random
import re

import pytest
from games.table import plain
from partner import gbnf
from partner.playing import Scripted, idle, play, play_to, say, text_of, texts

from duet.core.scenario import Lore
from duet.games.one_page.scenario import Obstacle
from duet.partner import templates
from duet.partner.requests import STORY_SLOT
from duet.session import controls

as_released = pytest.mark.usefixtures("released_prompts")


@pytest.fixture(params=["ours", "released"])
def either_prompts(request):
    if request.param == "released":
        request.getfixturevalue("released_prompts")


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


def test_the_teller_hears_this_deed_and_no_earlier_one(sit, either_prompts):
    model = Scripted(small=True)
    session = quest(sit, model)
    first = act(session, model, "I kick the wolf with my ZLEFT foot.")
    second = act(session, model, "I kick the wolf with my ZRIGHT foot.")
    assert "ZRIGHT" in second.messages[-1].content and "ZLEFT" not in text_of(second)
    assert second.messages[:-1] == first.messages[:-1]
    assert second.slot == first.slot != STORY_SLOT


@as_released
def test_a_question_is_answered_from_all_that_the_teller_told(sit):
    model = Scripted(small=True)
    session = quest(sit, model)
    model.passages = ["The wolf drops a ZBONE."]
    act(session, model, "I kick the ZWOLF.")
    model.forms = ["Question"]
    say(session, "What did it drop?")
    session.advance()
    sent = text_of(model.narrations[-1])
    assert sent.index("ZWOLF") < sent.index("ZBONE") < sent.index("What did it drop?")


def test_the_teller_heeds_limits_facts_remarks_lore_and_hints(sit, either_prompts):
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


def test_a_veiled_deed_does_not_reach_the_teller(sit, either_prompts):
    model = Scripted(small=True)
    session = quest(sit, model)
    say(session, "I kick the ZSPIDER.")
    controls.veil(session)
    mark = len(model.requests)
    play(session, answers=8)
    assert len(model.narrations) > 1 and "ZSPIDER" not in model.sent_since(mark)


@pytest.mark.parametrize(
    ("face", "name", "shown"),
    [
        (3, "New danger: falling rocks that", "falling rocks"),
        (9, None, "The wolf's snapping jaws"),
    ],
)
@as_released
def test_what_the_dice_brought_or_took_is_named_in_every_telling(sit, face, name, shown):
    model = Scripted(small=True)
    request = act(quest(sit, model), model, "I kick the wolf.", face, name)
    assert all(shown in gbnf.sample(request.grammar, random.Random(n)) for n in range(20))


@pytest.mark.parametrize(
    ("name", "verbs"),
    [
        ("long claws", {"break", "drop", "sag", "sputter", "can"}),
        ("sharp teeth", {"break", "drop", "sag", "sputter", "can"}),
        ("cruel harness", {"breaks", "drops", "sags", "sputters", "can"}),
        ("coat of spines", {"breaks", "drops", "sags", "sputters", "can"}),
    ],
)
@as_released
def test_a_removed_complication_agrees_with_its_verb(sit, name, verbs):
    scenario = plain("one-page")
    first, *rest = scenario.scenes
    first = first.model_copy(update={"complications": (Obstacle(name=name, kind="physical"),)})
    model = Scripted(small=True)
    session = quest(sit, model, scenario=scenario.model_copy(update={"scenes": (first, *rest)}))
    request = act(session, model, "I kick the wolf.", 9)
    tellings = [gbnf.sample(request.grammar, random.Random(n)) for n in range(40)]
    assert {re.search(f"{name} ([a-z]+)", each)[1] for each in tellings} == verbs


@as_released
def test_a_small_context_gets_fewer_examples(sit):
    sizes = []
    for context in (1024, 4096):
        model = Scripted(context=context, small=True)
        sizes.append(len(act(quest(sit, model), model, "I kick the wolf.").messages))
    assert 2 < sizes[0] < sizes[1]


@as_released
def test_the_story_is_read_last_while_a_deed_is_typed(sit):
    model = Scripted(small=True, free=True)
    session = quest(sit, model)
    act(session, model, "I kick the wolf.")
    model.warmed.clear()
    idle(session, "I climb the ZCLIFF, and ")
    assert "ZCLIFF" in text_of(model.warmed[0])
    assert model.warmed[-1].slot == 0 and texts(session)[-1] in text_of(model.warmed[-1])


def test_a_large_model_is_told_the_whole_story_and_denied_no_word(sit):
    model = Scripted()
    session = sit("one-page", model, turns=4)
    controls.keep_out(session, "spiders")
    play(session)
    assert all(request.slot == 0 and not request.avoid for request in model.requests)


@pytest.mark.parametrize("name", ["A|B", 'Kit "Red" Jr.', "Who?", "Ann … Lee"])
def test_no_name_is_read_as_part_of_a_shape(own_prompt, name):
    own_prompt("common/ooc", "{{ name | opening }}")
    opening = templates.render("common/ooc", {"name": name}).text
    assert opening[:1] == name[0] and not set(opening) & set('|"…') and opening[-1] not in ".?"
