"""What a model is sent, whatever the wording of the templates."""

import json
import re
from itertools import pairwise

import pytest
from games.table import plain
from partner.playing import GAMES, Scripted, beats, play, play_to, say, text_of, texts, writes

from duet import scenarios
from duet.core.scenario import Lore
from duet.partner import prompt_files
from duet.session import controls
from duet.session.plan import Plan, make_header
from duet.story.story import ask_of

sizes = pytest.mark.parametrize("small", [False, True], ids=["large", "small"])
games = pytest.mark.parametrize("game", GAMES)

STATION = """
title = "Tin Station"
premise = "Two clerks mind a railway halt where no train stops."
sparks = ["A signal drops."]
[[characters]]
name = "Ilse"
about = "Ilse counts the sleepers."
[[characters]]
name = "Kofi"
about = "Kofi winds the clock."
"""


def told_by_model(session):
    return [node for node in session.story.passages if node.step.model]


def with_lore(*lore):
    return scenarios.parse(STATION, "station.toml").model_copy(update={"lore": lore})


@games
def test_each_kind_of_passage_comes_from_its_own_template(sit, own_prompt, game):
    for name, path in prompt_files.bundled().items():
        if path.suffix == ".md":
            own_prompt(name, f"<{name}>\n{path.read_text('utf-8')}")
    kinds = set()
    for seed in (1, 2, 3):
        model = Scripted()
        session = sit(game, model, seed=seed, people=0, turns=8)
        play(session)
        for node, request in zip(told_by_model(session), model.narrations, strict=True):
            kinds.add(ask_of(node).kind)
            assert f"<{game}/capable/system>" in request.messages[0].content
            assert f"<{game}/capable/{ask_of(node).kind}>" in request.messages[-1].content
    own = {"reply", "more", "exit"} if game == "still-moment" else {"deed"}
    assert kinds == {"scene", "resolution", "epilogue"} | own


@sizes
def test_a_resolution_is_told_the_dream_s_true_result(sit, small):
    model = Scripted(small=small)
    session = sit("still-moment", model, typed_dice=True, turns=4)
    for faces in ("1 1", "6 6"):
        play(session, lambda ask: ask.kind == "dice" and session.story.head.need.count == 2)
        session.submit(session.head, {"faces": faces})
    play(session)
    pairs = zip(told_by_model(session), model.narrations, strict=True)
    told = [
        (ask_of(node).situation.variables(), r)
        for node, r in pairs
        if ask_of(node).kind == "resolution"
    ]
    assert {facts["positive"] for facts, _ in told} == {True, False}
    for facts, request in told:
        asked = request.messages[-1].content
        # A capable model is given no stock result, which might deny what has just been said.
        assert (facts["result"] in asked) == small
        assert small or ("It comes true" in asked) == facts["positive"]


def test_the_gm_is_told_the_band_and_the_names_that_the_engine_has(sit, own_prompt):
    own_prompt("one-page/capable/resolution", "<{{ band }}|{{ named }}>")
    model = Scripted()
    session = sit("one-page", model, turns=20)
    play(session)
    told = re.findall(r"<(\w+)\|(.*)>", text_of(model.narrations[-1]))
    bands = ["harm"] * 2 + ["complication"] * 2 + ["success"] * 3 + ["bonus"] * 2 + ["ten"]
    rolled = [bands[beat.data["result"] - 1] for beat in beats(session, "outcome")]
    assert [band for band, _ in told] == rolled
    for kind in ("harm", "complication"):
        names = [beat.data["name"] for beat in beats(session, kind)]
        assert names and [name for band, name in told if band == kind] == names


@games
@pytest.mark.parametrize("people", [0, 1])
def test_each_narration_prompt_extends_the_last_in_alternating_turns(sit, game, people):
    model = Scripted()
    session = sit(game, model, people=people, turns=8)
    if people:
        play(session, answers=9)
        controls.pin(session, "The kettle is haunted.")
        controls.out_of_character(session, "More rain, please.")
    play(session)

    assert session.story.finished and not session.story.summary()
    words = [node.step.answer["text"] for node in told_by_model(session)]
    told = [pair for pair in zip(model.narrations, words, strict=True) if pair[0].slot == 0]
    assert len(told) >= 2
    for (last, reply), (sent, _) in pairwise(told):
        assert sent.messages[:-3] == last.messages[:-1]
        assert sent.messages[-2].content == reply
    for sent in model.requests:
        roles = [message.role for message in sent.messages]
        assert roles == ["system", *["user", "assistant"] * (len(roles) // 2 - 1), "user"]
        assert all(message.content.strip() for message in sent.messages)
        assert not re.search("[\ue000-\uf8ff]", text_of(sent))


@games
def test_a_resumed_story_goes_on_from_the_very_same_prompt(sit, game):
    model = Scripted()
    session = sit(game, model, turns=8)
    play(session, answers=12)
    before = model.narrations[-1].messages[:-1]
    play(sit(game, model, resume=session))
    assert model.narrations[-1].messages[: len(before)] == before


@games
@sizes
def test_template_syntax_is_never_run_whoever_wrote_it(sit, game, small):
    def trap(who):
        return f"{who} {{{{ 6 * 7007 }}}} {{% include 'nothing' %}} {{#"

    scenario = plain(game)
    changes = {"premise": trap("Premise"), "lore": (Lore(text=trap("Lore")),)}
    model = Scripted(small=small)
    model.passages = [trap("Model")]
    session = sit(game, model, [trap("Subject")], scenario=scenario.model_copy(update=changes))
    say(session, trap("Person"))
    session.advance()
    controls.pin(session, trap("Fact"))
    controls.out_of_character(session, trap("Remark") + "?")
    controls.retell(session, trap("Hint"))
    play(session, answers=6)

    sent = model.sent_since()
    assert "42042" not in sent
    for who in ("Premise", "Lore", "Subject", "Person", "Fact", "Remark", "Hint"):
        assert trap(who) in sent


@pytest.mark.parametrize(
    ("key", "passage", "enters"),
    [
        ("art", "I show her my Art.", True),
        ("art", "My heart is not in the party.", False),
        ("signal box", "We pass the signal box, slowly.", True),
        ("C++", "I mention C++ again.", True),
        ("кот", "Это который?", False),
        ("кот", "Это кот.", True),
        ("灯台", "あの灯台が見える。", True),
        ("Aria", "これはAriaです。", True),
        ("등대", "등대가 보인다.", True),
    ],
)
def test_lore_enters_only_when_its_key_comes_up(sit, key, passage, enters):
    model = Scripted()
    session = sit("still-moment", model, scenario=with_lore(Lore(keys=(key,), text="ZLORE")))
    say(session, passage)
    session.advance()
    assert ("ZLORE" in model.sent_since()) == enters


def test_lore_comes_up_in_the_partner_s_words_too_and_enters_once(sit):
    lore = Lore(keys=("Semaphore",), text="ZLORE", case_sensitive=True)
    model = Scripted()
    model.passages = ["A semaphore creaks.", "Wind blows down the line."]
    session = sit("still-moment", model, scenario=with_lore(lore, Lore(text="ZALWAYS")))
    play(session, lambda ask: not model.passages)
    assert "ZLORE" not in model.sent_since() and "ZALWAYS" in text_of(model.requests[0])
    controls.edit(session, "The Semaphore drops.")
    assert session.story.passages[-1].step.model and writes(session.advance())
    play(session, answers=5)
    assert "ZLORE" in model.sent_since()
    say(session, "The Semaphore again.")
    play(session, answers=4)
    assert text_of(model.narrations[-1]).count("ZLORE") == 1


def test_lore_keeps_to_its_budget_and_the_rest_waits_for_the_next_mention(sit):
    lore = (Lore(keys=("clock",), text=f"Entry{n}x " + "tick tock " * 60) for n in range(30))
    model = Scripted(context=4096)
    session = sit("still-moment", model, scenario=with_lore(*lore))
    entered = []
    for _ in range(2):
        say(session, "I wind the clock.")
        play(session, answers=5)
        entered.append(set(re.findall(r"Entry\d+x", model.sent_since())))
    assert 0 < len(entered[0]) <= 4 and entered[0] < entered[1]


@games
@sizes
def test_a_card_is_cast_without_its_creator_s_notes_or_system_prompt(sit, game, small):
    book = {"entries": [{"keys": ["kettle"], "content": "ZLORE", "enabled": True}]}
    data = {"name": "Wren", "description": "{{char}} keeps ZBEES.", "character_book": book}
    data |= {"creator_notes": "ZNOTES", "system_prompt": "ZSYSTEM"}
    card = json.dumps({"spec": "chara_card_v2", "spec_version": "2.0", "data": data}).encode()
    model = Scripted(small=small)
    session = sit(game, model, cards=[("wren.json", card)], turns=3)
    play(session)
    sent = model.sent_since()
    assert "Wren keeps ZBEES" in sent and "ZLORE" in sent
    assert "ZNOTES" not in sent and "ZSYSTEM" not in sent
    assert all(limit in sent for limit in session.story.header.scenario.limits)


@games
@sizes
def test_nothing_of_the_default_setting_is_sent_for_another(sit, game, small):
    model = Scripted(small=small)
    own = {"scenario": with_lore()} if game == "still-moment" else {"premise": "Rob a comet."}
    session = sit(game, model, turns=12, **own)
    play(session, answers=12)
    controls.ideas(session)
    play(session)
    sent = model.sent_since() + "".join(request.grammar or "" for request in model.requests)
    assert session.story.header.scenario.premise in sent
    assert not re.findall(r"(?i)jason|samantha|\bpond|summer|dragon|cinder|brenna|harrow", sent)


@games
def test_the_language_is_asked_for_in_every_prompt_and_frees_a_small_model_s_prose(sit, game):
    model = Scripted(small=True)
    session = sit(game, model, language="Japanese", turns=2)
    say(session, "池に石を投げる。")
    play(session)
    assert all("Japanese" in text_of(r) and not r.grammar for r in model.narrations)
    assert "池に石を投げる。" in model.sent_since() and "池に石を投げる。" in texts(session)


def test_a_model_that_is_weak_in_the_language_is_warned_of():
    model = Scripted()
    assert not make_header(Plan(language="Welsh"), {"*": model})[1]
    model = Scripted(small=True)
    assert "Welsh" in make_header(Plan(language="Welsh"), {"*": model})[1][0]
    assert not make_header(Plan(language="English"), {"*": model})[1]


@sizes
def test_a_returning_hero_remembers_the_earlier_quest_but_not_what_was_veiled(sit, small):
    first = sit("one-page", Scripted())
    play_to(first, "hero")
    first.submit(first.head, {"hero": "own"})
    first.advance()
    first.submit(first.head, {"name": "Yusra", "gear": [{"name": "brass sextant"}]})
    first.advance()
    controls.pin(first, "Yusra owes the ferryman a ZFAVOUR.")
    say(first, "I dread the ZSPIDER.")
    controls.veil(first)

    model = Scripted(small=small)
    second = sit("one-page", model, hero_from=first.story, turns=1)
    play(second)
    sent = model.sent_since()
    assert all(each in sent for each in ("Yusra", first.story.title, "ZFAVOUR"))
    assert "ZSPIDER" not in sent
    assert beats(second, "character")[0].data["gear"] == ["brass sextant"]
