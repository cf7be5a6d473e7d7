"""Plays fixed situations through Duet and through two baselines, on any model."""

import argparse
import json
import os
import sys
import tempfile
import time
import tomllib
from dataclasses import asdict, replace
from pathlib import Path
from threading import Event

from benchmarks.partner import chat, judges, session, speed, stories
from benchmarks.partner.player import Sample
from duet.cli.status import StatusLine
from duet.core.errors import DuetError
from duet.llm.choose import choose_model

HERE = Path(__file__).parent
FULL = {"turns": 30, "facts": 10, "actions": 15, "chat": 8, "cold": 10, "calls": 1, "again": 3}
QUICK = {"turns": 2, "facts": 2, "actions": 2, "chat": 1, "cold": 1, "calls": 9, "again": 1}
BEGAN = time.perf_counter()


def say(doing):
    print(f"{(time.perf_counter() - BEGAN) / 60:4.1f} min: {doing}", file=sys.stderr, flush=True)


def measure(options):
    size, found = QUICK if options.quick else FULL, {}
    situations = tomllib.loads((HERE / f"situations/{options.situations}.toml").read_text("utf-8"))
    calls = situations["one-page"]["calls"][:: size["calls"]]

    def new_model():
        model = choose_model(options.model, options.base_url)
        model.prepare(StatusLine(), Event())
        return model

    say("Duet plays A Still Moment in Nature")
    meetings = stories.Meetings(situations["still-moment"], new_model())
    meetings.play_until(size["turns"] + 1)
    player, scenario = meetings.player, meetings.story.header.scenario
    asked, turns = list(player.requests), meetings.for_chat[: size["chat"]]
    found["facts"] = meetings.ask_about_facts(size["facts"])
    if not options.quick:
        say("A long story, and resuming it")
        meetings.skip_to(95)
        player.part = "settling"  # The prepared log has to be read once.
        meetings.play_until(97)
        player.part = "late"
        meetings.play_until(105)
        for _ in range(size["again"]):
            player.session.close()
            meetings.resume(choose_model(options.model, options.base_url))
    found["memory"] = speed.peak_megabytes()
    player.session.close()

    say("Duet is the GM of One Page Game")
    model = new_model()
    hero, deeds = stories.play_quest(situations["one-page"], model, size["actions"])
    found["call_waits"] = list(hero.waits_for_a_call)
    found["calls"] = stories.make_calls(hero, calls)
    samples, asked = player.samples + hero.samples, asked + hero.requests

    say("Chat")
    samples += chat.meetings(model, scenario, turns, player.samples)
    quest = hero.session.story.header.scenario
    told, found["chat_calls"] = chat.quest(
        model, quest, deeds[: size["chat"]], hero.samples, calls[::3]
    )
    say("Cold, and writing speed")
    spread = [asked[(2 * n + 1) * len(asked) // (2 * size["cold"])] for n in range(size["cold"])]
    found["cold"] = [speed.cold_wait(model, request) for request in spread]
    found["writing"] = speed.writing_speeds(model, (asked[0], asked[-1]), 2 * size["again"])
    hero.session.close()
    flags = ["--model", options.model, *(["--base-url", options.base_url] * bool(options.base_url))]
    found["launch"] = speed.launches(flags, 2 * size["again"] + 1)
    return samples + told, found


def outcome_judge():
    try:
        return judges.outcome_judge()
    except ImportError:
        say("Results are not judged: that needs `pip install torch transformers`")
        return None


def check_judges():
    """How well each judge agrees with the labels, and the same measures by the labels alone."""
    labelled = json.loads((HERE / "labelled.json").read_text("utf-8"))["passages"]
    labels = [each.pop("labels") for each in labelled]
    samples = [Sample(**each) for each in labelled]
    judges.judge(samples, outcome_judge())
    print("| Judge | Agrees with the labels | Finds the labelled faults |\n|---|---|---|")
    for name in ("shows", "intrudes", "broken", "repeats"):
        pairs = zip(samples, labels, strict=True)
        both = [(s.verdicts[name], label[name]) for s, label in pairs if name in s.verdicts]
        faults = [one == other for one, other in both if other != (name == "shows")]
        print(f"| {name} | {session.share([a == b for a, b in both])} | {session.share(faults)} |")
    print()
    pairs = zip(samples, labels, strict=True)
    session.show(session.of_passages([replace(s, verdicts=label) for s, label in pairs]))


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.partner", description=__doc__)
    parser.add_argument("--model", default="local")
    parser.add_argument("--base-url")
    parser.add_argument("--quick", action="store_true", help="a few samples of each measure")
    parser.add_argument("--situations", choices=("report", "tune"), default="report")
    parser.add_argument("--save", type=Path, help="a JSON file for every passage and figure")
    parser.add_argument("--check-judges", action="store_true", help="against labelled.json")
    options = parser.parse_args()
    if options.check_judges:
        return check_judges()
    with tempfile.TemporaryDirectory() as home:
        os.environ["DUET_HOME"] = home
        samples, found = measure(options)
    say("Judging")
    judges.judge([sample for sample in samples if sample.part == "story"], outcome_judge())
    if options.save:
        saved = {**found, "passages": [asdict(sample) for sample in samples]}
        options.save.write_text(json.dumps(saved, indent=1, ensure_ascii=False), "utf-8")
    session.show(session.rows(samples, found))
    return say("Done")


try:
    main()
except DuetError as error:
    sys.exit(str(error))
