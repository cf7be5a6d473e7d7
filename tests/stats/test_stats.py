"""`duet stats`: its figures are those of the real games, and its intervals are honest."""

import csv
import gc
import json
import random
import tracemalloc
from collections import Counter
from dataclasses import replace
from html.parser import HTMLParser
from statistics import mean, median_low, stdev

import pytest
from export.reading import own
from typer.testing import CliRunner

from duet import export, scenarios
from duet.cli.main import app
from duet.core import dice
from duet.core.dice import Roll
from duet.core.errors import DuetError, UsageError
from duet.core.game import Over
from duet.games.registry import GAMES
from duet.partner import bot
from duet.session.batch.dry_run import moves
from duet.session.plan import Plan
from duet.stats import report, simulation, variants
from duet.stats.tally import Share, Spread, Tally
from duet.story.story import Story


def duet(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def stats(arguments, *more):
    return json.loads(duet("stats", "--json", *arguments.split(), *more).stdout)


def figure(found, label, section="The whole game"):
    return next(f for f in found["figures"] if (f["section"], f["figure"]) == (section, label))


def by_every_question(variant, setup):
    """A game as the turn loop plays it, with each question put and each answer checked."""
    game, style, state, told = variant.game, variant.style, variant.game.start(setup), []
    while not isinstance(need := game.need(state), Over):
        if isinstance(need, Roll):
            answer = {"faces": need.faces(setup.seed)}
        else:
            answer = {**bot.choose(need, setup.seed), "cued": True}
            answer |= style.changes(state, need) if need.kind in style.at else {}
        state, beats = game.apply(state, answer, need)
        told += (beat for beat in beats if beat.type != "prose")
    return told, state


@pytest.mark.parametrize("game", GAMES)
def test_skipping_routine_questions_changes_no_game(game):
    plans = [Plan(scenario=each) for each in scenarios.bundled(game).values()]
    plans += [Plan(game, options={"house": "off"}), Plan(game, premise="Fog.", turns=9)]
    if GAMES[game].gm_seat:
        plans += [Plan(game, companions=2), Plan(game, options={"roll": "pool"})]
    for seed, plan in enumerate(plans):
        for play in GAMES[game].study.styles:
            variant = variants.variant(plan, play)
            setup = replace(variant.setup, seed=seed)
            quick = list(moves(variant.game, setup, variant.style))
            beats = [beat for *_, beats in quick for beat in beats]
            assert (beats, quick[-1][2]) == by_every_question(variant, setup)


def generated(tmp_path, game, *more):
    duet("generate", game, "--model", "none", "--count", 7, "--seed", 3, "--out", tmp_path, *more)
    logs = tmp_path.glob("*.jsonl")
    return [json.loads(export.render(Story.read(log), "full", "json"))["events"] for log in logs]


def test_a_quests_figures_are_those_of_the_generated_sessions(tmp_path):
    played, lengths = {}, []
    for events in generated(tmp_path, "one-page", "--option", "house=off"):
        lengths.append(sum(event["type"] == "action" for event in events))
        for event in events:
            if event["type"] == "chapter":
                title, actions = event["title"].partition(": ")[2], 0
            elif event["type"] == "action":
                actions += 1
            elif event["type"] == "scene_end":
                played.setdefault(title, []).append((event["reason"], actions))
    found = stats("one-page --games 7 --seed 3 --option house=off")
    length = found["length"]
    assert found["games"] == 7 and length["median"] == median_low(lengths)
    assert (length["low"], length["high"]) == (min(lengths), max(lengths))
    assert {scene["title"] for scene in found["scenes"] if scene["played"]} == played.keys()
    for scene in (scene for scene in found["scenes"] if scene["played"]):
        reasons, actions = zip(*played[scene["title"]], strict=True)
        assert scene["won"] == pytest.approx(reasons.count("won") / len(reasons), abs=1e-6)
        assert scene["hero_falls"] == scene["lost"]  # The hero is alone.
        assert scene["length"]["median"] == median_low(actions)


def test_first_rolls_are_counted_by_number_before_any_card(tmp_path):
    scenario = tmp_path / "plain.toml"
    scenario.write_text('game="still-moment"\npremise="Fog."\ncharacters=["Al", "Bo"]', "utf-8")
    rolls = [
        (event["total"] - max(event["dice"]), event["total"] >= 6)
        for events in generated(tmp_path, "still-moment", "--scenario", scenario)
        for event in events
        if event["type"] == "roll"
    ]
    due = {str(n): mean(hit for number, hit in rolls if number == n) for n in (1, 2, 3)}
    found = stats("--games 7 --seed 3 --scenario", scenario)
    assert found["positive"] == pytest.approx(due, abs=1e-6)


def test_styles_of_play_and_variants_differ_as_they_should():
    found = stats("one-page --games 30 --option house=off --play careless --vs play=timid")
    careless, timid = found, found["versus"]
    assert figure(careless, "Physical", "What takes heroes out")["share"] == 1
    assert figure(timid, "A hero falls")["share"] == 0 < timid["scenes"][-1]["withdrew"]
    assert timid["options"] == {"house": "off"} and timid["seed"] == careless["seed"]
    falls = next(each for each in found["differences"] if each["figure"] == "A hero falls")
    assert falls["difference"] == -figure(careless, "A hero falls")["share"]
    assert falls["interval"][1] < 0
    by_the_book = stats("--games 5 --play by-the-book")
    assert figure(by_the_book, "Ends at three cards")["share"] == 1


def test_a_variant_is_no_different_from_itself_as_the_seeds_are_the_same():
    found = stats("one-page --games 10 --turns 2 --vs roll=single")
    assert {(each["difference"], *each["interval"]) for each in found["differences"]} == {(0, 0, 0)}
    assert found["scenes"][-1]["won"] is None  # No game reached it.


def test_intervals_agree_with_worked_examples():
    assert Share(8, 10).interval == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert Share(0, 100).interval == pytest.approx((0, 0.0370), abs=1e-4)
    spread = Spread(dict.fromkeys(range(1, 101), 1))
    assert (spread.at(0.1), spread.value, spread.at(0.9), spread.interval) == (10, 50, 90, (41, 60))

    pick, key, lot, total = random.Random(1).randrange, ("a", "b"), Tally(), Tally()
    pairs = [(first := pick(50), first + pick(5)) for _ in range(40)]
    for pair in pairs:
        lot.add([{key: length} for length in pair])
    total.merge(lot)
    gaps = [second - first for first, second in pairs]
    half = 1.96 * stdev(gaps) / 40**0.5
    assert total.difference(key).interval == pytest.approx((mean(gaps) - half, mean(gaps) + half))


def test_several_cores_give_what_one_does(monkeypatch):
    monkeypatch.setattr(simulation, "WORTH_IT", 1)
    monkeypatch.setattr(simulation, "AT_A_TIME", 3)
    asked = "one-page --games 20 --turns 4 --vs roll=pool --jobs"
    assert stats(asked, 2) == stats(asked, 1)


def test_no_game_is_kept_once_it_is_counted(monkeypatch):
    monkeypatch.setattr(simulation, "AT_A_TIME", 10)
    variant, held = variants.variant(Plan(scenario=own("one-page"), turns=1), None), []

    def note(done):
        if done in (100, 300):
            dice._order.cache_clear()  # It has a limit, which so few games do not reach.
            gc.collect()  # It also empties Python's own stores of spare objects.
            held.append(tracemalloc.get_traced_memory()[0])

    tracemalloc.start()
    report.run([variant], range(300), 1, note)
    tracemalloc.stop()
    assert held[1] - held[0] < 200 * 100  # Under 100 bytes a game.


class Tags(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.seen = Counter()
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.seen[tag] += 1


def test_every_format_has_the_same_figures_and_a_title_stays_text(tmp_path):
    title, quest = "=<script>\\u001b[2J池", tmp_path / "quest.toml"
    quest.write_text(
        f'game="one-page"\npremise="Fog."\ntitle="{title}"\nscenes=["{title}"]', "utf-8"
    )
    asked = ["stats", "--scenario", quest, "--games", 20, "--vs", "scenario=dragon"]
    length = json.loads(duet(*asked, "--json").stdout)["length"]
    middle = f"{length['low']}–{length['high']}"

    screen = duet(*asked).stdout
    assert f" {length['median']} {middle}" in screen and "█" in screen and "\x1b" not in screen
    assert max(map(len, screen.splitlines())) < 80

    assert duet(*asked, "-o", tmp_path / "r.CSV").stdout == f"{tmp_path / 'r.CSV'}\n"
    rows = list(csv.DictReader((tmp_path / "r.CSV").read_text("utf-8-sig").splitlines()))
    assert (rows[0]["measure"], rows[0]["value"]) == ("median", str(length["median"]))
    assert {row["variant"] for row in rows} == {"A", "B", "B-A"}

    page = duet(*asked, "--format", "html").stdout
    assert middle in page and Tags(page).seen["rect"] > 20 and not Tags(page).seen["script"]

    with pytest.raises(export.NotOurs):
        duet(*asked, "-o", quest)


@pytest.mark.parametrize(
    ("wrong", "named"),
    [
        ("--play reckless", "careless: "),
        ("--vs roll=pool", "KEY is scenario, play"),
        ("--vs house", "KEY=VALUE"),
        ("--vs house=maybe", "on or off"),
        ("--vs turns=0", "1 or more"),
        ("--vs scenario=dragon", "one-page"),
        ("--format pdf", "csv or html"),
        ("--json --format csv", "not both"),
    ],
)
def test_a_wrong_choice_is_refused_with_the_right_ones(wrong, named):
    with pytest.raises(UsageError, match=named):
        duet("stats", *wrong.split())


def test_a_game_that_does_not_end_is_named(monkeypatch):
    monkeypatch.setattr(simulation, "MOST_STEPS", 20)
    with pytest.raises(DuetError, match="seed 1 did not end"):
        duet("stats", "--games", 1)


def test_scenario_check_says_how_long_and_how_deadly_a_quest_is(tmp_path):
    quest = tmp_path / "quest.toml"
    foe = '{name = "troll", kind = "physical", cost = 3}'
    quest.write_text(f'premise="Fog."\n[[scenes]]\ntitle="Bridge"\ncomplications=[{foe}]', "utf-8")
    found = stats(f"--games {report.GAMES_FOR_A_LINE} --scenario", quest)
    line = duet("scenario", "check", quest).stdout.splitlines()[-2]
    assert f"about {found['length']['median']} actions" in line
    assert line.endswith(f"the finale is lost in {found['scenes'][0]['lost']:.0%}.")
