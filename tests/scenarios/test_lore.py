"""Which lore a model is sent."""

import re

import pytest
from partner.playing import Scripted, play, say, text_of
from scenarios.making import BUS, as_json, book, card, planned

from duet import scenarios
from duet.core.errors import DuetError
from duet.core.lore_keys import Matcher
from duet.partner.conversation import History
from duet.partner.lore import Lorebook

SLOW = "/(a|aa)+$/"


def lorebook(*entries, seed=3, room=16_000, **more):
    scenario, _ = planned(scenario=BUS, lorebooks=[book(*entries, **more)])
    return Lorebook(scenario.lore, seed, Scripted(), lambda: room)


def sent(lore, *passages, depth=0):
    recent = tuple(("Ada", text) for text in passages)
    return lore.come_up(History((), 0, lately=passages[-1], recent=recent), [], depth)


def entry(keys="mill", content="So.", **more):
    return {"keys": [keys] if isinstance(keys, str) else keys, "content": content, **more}


def second(logic):
    return entry(
        secondary_keys=["owl", "moon"], selective=True, extensions={"selectiveLogic": logic}
    )


RULES = {
    "whole words": (entry(), ["The MILL.", "ｍｉｌｌ"], ["The miller."]),
    "parts of words": (entry(extensions={"match_whole_words": False}), ["A miller."], ["A mile."]),
    "signs": (
        entry("King's Road-End"),
        ["KING’S\u00a0Road‑End", "king`s\nroad-\u00adend"],
        ["King Road"],
    ),
    "signs and case": (entry("O’Dé", case_sensitive=True), ["O'De\u0301"], ["o'dé"]),
    "signs in a pattern": (entry("/King's R/"), ["King’s Road"], ["king's road"]),
    "no spaces": (entry("水車"), ["古い水車です"], ["水です"]),
    "case": (entry("Ash", case_sensitive=True), ["Ash sits."], ["Cold ash."]),
    "case, extended": (entry("Ash", extensions={"case_sensitive": True}), ["Ash."], ["ash."]),
    "any": (second(0), ["mill owl"], ["mill", "owl"]),
    "not all": (second(1), ["mill", "mill owl"], ["mill owl moon"]),
    "not any": (second(2), ["mill"], ["mill moon"]),
    "all": (second(3), ["moon mill owl"], ["mill owl"]),
    "not selective": (entry(secondary_keys=["owl"], selective=False), ["mill"], ["owl"]),
    "slashes": (entry(r"/gr[ae]y\s+(?<b>cat|dog)/i"), ["A Grey  cat"], ["A grey cow"]),
    "slashes and case": (entry("/Ash/"), ["Ashes"], ["ashes"]),
    "use_regex": (entry("weirs?|dam", use_regex=True), ["The Weir"], ["The mill"]),
    "use_regex from SillyTavern": (
        entry("Who?", use_regex=True, extensions={"display_index": 0}),
        ["Who? Me?"],
        ["Whose"],
    ),
    "a speaker": (entry(r"/\x01{{user}}:[^\x01]*?hello/"), ["Oh, hello"], ["Goodbye"]),
    "a name": (entry("{{char}}"), ["Ben sits."], ["She sits."]),
    "decorators": (
        entry(content="@@additional_keys owl\n@@exclude_keys noon\nSo."),
        ["mill owl"],
        ["mill", "mill owl noon"],
    ),
    "every list of further keys": (
        entry(content="@@additional_keys a,b\n@@additional_keys c\nSo.", secondary_keys=["owl"]),
        ["mill owl a c", "mill owl b c"],
        ["mill owl a b", "mill owl c", "mill a c"],
    ),
    "patterns have no second or barring keys": (
        entry("mil+", "@@exclude_keys noon\nSo.", use_regex=True, secondary_keys=["owl"]),
        ["mill", "mill noon"],
        ["owl"],
    ),
    "a needless fallback": (entry(content="@@depth 2\n@@@dont_activate\nSo."), ["mill"], []),
    "the first known fallback": (
        entry(content="@@odd\n@@@odder\n@@@exclude_keys noon\n@@@dont_activate\nSo."),
        ["mill"],
        ["mill noon"],
    ),
    "never": (entry(extensions={"probability": 0, "useProbability": True}), [], ["mill"]),
    "chance unused": (entry(extensions={"probability": 0, "useProbability": False}), ["mill"], []),
    "off": (entry(enabled=False), [], ["mill"]),
    "off by a decorator": (entry(content="@@dont_activate\nSo."), [], ["mill"]),
    "too soon": (entry(extensions={"delay": 2}), [], ["mill"]),
}


@pytest.mark.parametrize("rule", RULES)
def test_an_entry_comes_up_only_as_its_rules_say(rule):
    written, calls, others = RULES[rule]
    lore = lorebook(written)
    assert [text for text in (*calls, *others) if sent(lore, text) == ["So."]] == calls
    assert not lore.standing()


def test_a_constant_entry_is_always_there_even_as_sillytavern_exports_it():
    lore = lorebook(entry(constant=True, use_regex=True), entry(content="@@activate\nAnd so."))
    assert lore.standing() == ["So.", "And so."] and not sent(lore, "mill")


def test_an_entry_looks_as_far_back_as_it_is_told():
    lore = lorebook(entry(content="Near."), entry(content="Far.", extensions={"scan_depth": 3}))
    assert sent(lore, "mill", "a", "b") == ["Far."] and not sent(lore, "mill", "a", "b", "c")


def test_a_chance_that_is_no_number_is_named():
    _, told = planned(scenario=BUS, lorebooks=[book(entry(probability="n/a"))])
    assert "a probability that is no number on 1 lorebook entry" in told


def test_chance_comes_from_the_seed():
    def hits(seed):
        lore = lorebook(entry(constant=True, probability=25), seed=seed)
        return [depth for depth in range(400) if sent(lore, "Rain.", depth=depth)]

    assert 70 < len(hits(1)) < 130 and hits(1) == hits(1) != hits(2)


@pytest.mark.parametrize("field", ["insertion_order", "priority"])
def test_the_highest_is_kept_where_one_fits(field):
    entries = (entry(content=f"{n} " + "word " * 150, **{field: n}) for n in (5, 90, 20))
    assert [text.split()[0] for text in sent(lorebook(*entries, room=2048), "mill")] == ["90"]


def test_priority_decides_what_is_kept_and_order_where_it_stands():
    ranks = {"A": (9, 50), "B": (1, 900), "C": (5, 10)}
    entries = (
        entry(content=f"{name} " + "word " * 100, priority=priority, insertion_order=order)
        for name, (priority, order) in ranks.items()
    )
    assert [text[0] for text in sent(lorebook(*entries, room=2048), "mill")] == ["C", "A"]


def test_one_entry_brings_up_another_unless_it_is_told_not_to():
    def chain(first=None, then=None, **more):
        entries = (
            entry(content="A ghost.", extensions=first),
            entry("ghost", "Boo.", extensions=then),
        )
        return sent(lorebook(*entries, **more), "mill")

    assert chain() == ["A ghost.", "Boo."]
    assert chain(recursive_scanning=False) == chain({"prevent_recursion": True}) == ["A ghost."]
    assert chain(then={"exclude_recursion": True}) == ["A ghost."]


def test_one_entry_of_a_group_is_sent():
    weather = [
        entry(content=sky, group="sky", groupWeight=w) for sky, w in (("Sun", 9), ("Fog", 1))
    ]
    lore = lorebook(*weather)
    skies = [" ".join(sent(lore, "mill", depth=depth)) for depth in range(200)]
    assert set(skies) == {"Sun", "Fog"} and skies.count("Sun") > 160
    assert sent(lorebook(*weather, entry(group="sky", groupOverride=True)), "mill") == ["So."]


def test_a_pattern_that_is_faulty_or_stalls_is_left_out_and_named():
    keys = [SLOW, "/(oops/", "/(a{999}){999}/"]
    scenario, told = planned(scenario=BUS, lorebooks=[book(entry([*keys, "mill"]), entry(keys))])
    assert [each.keys for each in scenario.lore] == [("mill",)]
    assert f"6 keys too long, too slow or faulty to match, such as {SLOW}" in told
    assert "1 lorebook entry with no key that can come up" in told


def test_a_pattern_that_stalls_in_play_is_not_run_again():
    matcher = Matcher()
    assert matcher.finds(SLOW, "aaa", False, True)
    assert not matcher.finds(SLOW, "a" * 80 + "!", False, True)
    assert not matcher.finds(SLOW, "aaa", False, True)


BOOKS = {
    "SillyTavern": {
        "entries": {
            "0": {
                "uid": 0,
                "key": ["mill", "weir"],
                "keysecondary": [],
                "content": "So.",
                "order": 7,
                "caseSensitive": None,
            },
            "1": {"key": ["x"], "content": "Off.", "disable": True},
        }
    },
    "version 3": {
        "spec": "lorebook_v3",
        "data": {"entries": [entry(["mill", "weir"], insertion_order=7)]},
    },
    "agnai": {
        "kind": "memory",
        "entries": [{"keywords": ["mill", "weir"], "entry": "So.", "weight": 7}],
    },
    "RisuAI": {
        "type": "risu",
        "data": [{"key": "mill, weir", "secondkey": "", "content": "So.", "insertorder": 7}],
    },
    "NovelAI": {
        "lorebookVersion": 5,
        "entries": [
            {"keys": ["mill", "weir"], "text": "So.", "contextConfig": {"budgetPriority": 7}}
        ],
    },
    "a card": {
        "name": "Zed",
        "character_book": {"entries": [{"keys": "mill,weir", "content": "So.", "priority": "7"}]},
    },
}


@pytest.mark.parametrize("app", BOOKS)
def test_each_apps_lorebook_reads_the_same(app):
    read = scenarios.read_lorebook(as_json(BOOKS[app]), "world.json")
    assert [(e.keys, e.text, e.rank[0]) for e in read.lore] == [(("mill", "weir"), "So.", 7)]
    assert not read.left_out


@pytest.mark.parametrize(
    "other", [{"name": "Zed"}, {"entries": [{"url": "a"}]}, [1, 2], {"data": 1}]
)
def test_what_is_no_lorebook_is_refused(other):
    with pytest.raises(DuetError, match=r"world\.json is not a lorebook"):
        scenarios.read_lorebook(as_json(other), "world.json")


def test_the_player_is_told_of_lore_that_the_model_cannot_hold():
    entries = [entry(content=f"{n} " + "word " * 150, constant=True) for n in range(3)]
    lore = book(*entries, entry(content="Long. " * 2000))
    _, told = planned(Scripted(context=2048), scenario=BUS, lorebooks=[lore])
    assert "left out 2 constant lore entries" in told and "the end of 1 lore entry" in told


@pytest.mark.parametrize("small", [False, True])
def test_a_cards_lore_and_a_lorebook_both_reach_the_model_when_they_come_up(sit, small):
    own = {"entries": [entry("mill", "ZMILL is {{user}}'s."), entry("owl", "ZOWL")]}
    model, world = Scripted(small=small), book(entry("weir", "{{char}} built ZWEIR."))
    session = sit(model, scenario=BUS, cards=[card(character_book=own)], lorebooks=[world])
    say(session, "Ada walks from the mill to the weir.")
    play(session, answers=0)
    prompt = text_of(model.narrations[0])
    assert re.findall(r"Z[A-Z]{3,}", prompt) == ["ZMILL", "ZWEIR"]
    assert "ZMILL is Ada's." in prompt and "Zed built ZWEIR." in prompt
