"""A small GM tells an action from examples, apart from the story."""

import random
import re

import pytest
from partner import gbnf
from partner.sitting import Scripted, idle, play, play_to, say, text_of, texts

from duet import scenarios
from duet.core.setting import Lore, Obstacle
from duet.llm import templates
from duet.ui import controls


def quest(sit, model, **plan):
    table = sit("one-page", model, typed_dice=True, **plan)
    play_to(table, "deed")
    return table


def act(table, model, deed, face=6, name=None):
    """The request for the telling of one action."""
    model.forms = ["Athletics", *([name] if name else [])]
    say(table, deed)
    play_to(table, "dice")
    told = len(model.narrations)
    table.submit(table.head, {"faces": str(face)})
    play_to(table, "deed")
    return model.narrations[told]


def test_the_teller_hears_this_deed_and_no_earlier_one(sit):
    model = Scripted(guided=True)
    table = quest(sit, model)
    first = act(table, model, "I kick the wolf with my ZLEFT foot.")
    second = act(table, model, "I kick the wolf with my ZRIGHT foot.")
    assert "ZRIGHT" in second.messages[-1].content and "ZLEFT" not in text_of(second)
    assert second.messages[:-1] == first.messages[:-1] and len(first.messages) > 10
    assert second.slot != model.narrations[0].slot


def test_a_question_is_answered_from_all_that_the_teller_told(sit):
    model = Scripted(guided=True)
    table = quest(sit, model)
    model.passages = ["The wolf drops a ZBONE."]
    act(table, model, "I kick the ZWOLF.")
    model.forms = ["Question"]
    say(table, "What did it drop?")
    table.advance()
    sent = text_of(model.narrations[-1])
    assert sent.index("ZWOLF") < sent.index("ZBONE") < sent.index("What did it drop?")


def test_the_teller_heeds_limits_facts_remarks_lore_and_hints(sit):
    lore = (
        Lore(text="ZALWAYS"),
        Lore(keys=("wolf",), text="ZKEYED"),
        Lore(keys=("x",), text="ZNO"),
    )
    setting = scenarios.load("one-page", "dragon").model_copy(update={"lore": lore})
    model = Scripted(guided=True)
    table = quest(sit, model, scenario=setting)
    controls.pin(table, "The wolf is ZLAME.")
    controls.keep_out(table, "Spiders")
    controls.out_of_character(table, "More ZRAIN, please.")
    act(table, model, "I kick the wolf.")
    controls.retell(table, "ZSLOWER")
    request = model.narrations[-1]
    wanted = ("ZALWAYS", "ZKEYED", "ZLAME", "Spiders", "ZRAIN", "ZSLOWER", "I kick the wolf.")
    assert all(each in request.messages[-1].content for each in (*wanted, *setting.limits))
    assert "ZNO" not in text_of(request) and {"spider", "spiders"} <= set(request.avoid)


def test_a_veiled_deed_does_not_reach_the_teller(sit):
    model = Scripted(guided=True)
    table = quest(sit, model)
    say(table, "I kick the ZSPIDER.")
    controls.veil(table)
    mark = len(model.requests)
    play(table, answers=8)
    assert len(model.narrations) > 1 and "ZSPIDER" not in model.sent_since(mark)


@pytest.mark.parametrize(
    ("face", "name", "shown"),
    [
        (3, "New danger: falling rocks that", "falling rocks"),
        (9, None, "The wolf's snapping jaws"),
    ],
)
def test_what_the_dice_brought_or_took_is_named_in_every_telling(sit, face, name, shown):
    model = Scripted(guided=True)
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
def test_a_removed_complication_agrees_with_its_verb(sit, name, verbs):
    setting = scenarios.load("one-page", "dragon")
    first, *rest = setting.scenes
    first = first.model_copy(update={"complications": (Obstacle(name=name, kind="physical"),)})
    model = Scripted(guided=True)
    table = quest(sit, model, scenario=setting.model_copy(update={"scenes": (first, *rest)}))
    request = act(table, model, "I kick the wolf.", 9)
    tellings = [gbnf.sample(request.grammar, random.Random(n)) for n in range(40)]
    assert {re.search(f"{name} ([a-z]+)", each)[1] for each in tellings} == verbs


def test_a_small_context_gets_fewer_examples(sit):
    sizes = []
    for context in (1024, 4096):
        model = Scripted(context=context, guided=True)
        sizes.append(len(act(quest(sit, model), model, "I kick the wolf.").messages))
    assert 2 < sizes[0] < sizes[1]


def test_the_story_is_read_last_while_a_deed_is_typed(sit):
    model = Scripted(guided=True, free=True)
    table = quest(sit, model)
    act(table, model, "I kick the wolf.")
    model.warmed.clear()
    idle(table, "I climb the ZCLIFF, and ")
    assert "ZCLIFF" in text_of(model.warmed[0])
    assert model.warmed[-1].slot == 0 and texts(table)[-1] in text_of(model.warmed[-1])


def test_a_large_model_is_told_the_whole_story_and_denied_no_word(sit):
    model = Scripted()
    table = sit("one-page", model, turns=4)
    controls.keep_out(table, "spiders")
    play(table)
    assert all(request.slot == 0 and not request.avoid for request in model.requests)


@pytest.mark.parametrize("name", ["A|B", 'Kit "Red" Jr.', "Who?", "Ann … Lee"])
def test_no_name_is_read_as_part_of_a_shape(own_prompt, name):
    own_prompt("common/ooc", "{{ name | opening }}")
    opening = templates.render("common/ooc", {"name": name}).text
    assert opening[:1] == name[0] and not set(opening) & set('|"…') and opening[-1] not in ".?"
