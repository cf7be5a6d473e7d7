"""Cards and lorebooks, as a Plan takes them."""

import json

from duet import scenarios
from duet.session.plan import Plan, make_header

BUS = scenarios.parse(
    """title = "The Night Bus"
    premise = "Ada waits for the last bus. Ben waits too."
    characters = [{name = "Ada", pronoun = "she"}, {name = "Ben", pronoun = "he"}]""",
    "bus.toml",
)


def as_json(card):
    return json.dumps(card, ensure_ascii=False).encode()


def card(name="Zed", description="A tinker.", **more):
    data = {"name": name, "description": description, **more}
    return f"{name}.json", as_json({"spec": "chara_card_v3", "spec_version": "3.0", "data": data})


def book(*entries, **more):
    return "world.json", as_json({"entries": list(entries), **more})


def planned(model=None, seed=3, **plan):
    """A new story's scenario, and all that the player is told."""
    header, notices = make_header(Plan(seed=seed, **plan), {"*": model} if model else {})
    return header.scenario, " ".join(notices)
