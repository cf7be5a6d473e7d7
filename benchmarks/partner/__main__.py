"""Plays scripted players through Duet and plain chat, and has the stories judged blind."""

import argparse
import contextlib
import os
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from threading import Event

from benchmarks.partner import chat, pairs, safety, script, table
from benchmarks.partner.player import Player
from duet.cli.status import StatusLine
from duet.core.errors import DuetError
from duet.home import paths
from duet.llm.choose import choose_model

JUDGED = Path(__file__).with_name("judged")
CHAT = ("dragon-ordinary", "pond-earnest", "pond-terse")
"""The stories that chat tells too, unless told otherwise: it takes longer than Duet does."""
BEGAN = time.perf_counter()


def say(doing):
    print(f"{(time.perf_counter() - BEGAN) / 60:4.1f} min: {doing}", file=sys.stderr, flush=True)


def loaded_model(options):
    model = choose_model(options.model, options.base_url)
    if model is None:
        sys.exit("The benchmark needs a model.")
    model.prepare(StatusLine(), Event())
    return model


@contextlib.contextmanager
def new_user(options):
    """A home with no settings, and the downloaded models without their saved caches."""
    loaded_model(options).close()
    with tempfile.TemporaryDirectory() as folder:
        models = Path(folder, "models")
        models.mkdir()
        for each in paths.models().glob("*"):
            if each.name != "caches":
                (models / each.name).symlink_to(each.absolute())
        os.environ.update(DUET_HOME=str(Path(folder, "home")), DUET_MODELS_DIR=str(models))
        yield


def play(options):
    scripts = script.load(options.scripts)
    names = [each.name for each in scripts]
    if unknown := {*options.only, *(options.chat or ())} - {*names, "all"}:
        sys.exit(f"There is no script {min(unknown)}. Choose from {', '.join(names)}.")
    if options.scripts == "tune" and options.judged == JUDGED:
        sys.exit("Give --judged another folder: this one is for the reported stories.")
    in_chat = CHAT if options.chat is None else names if "all" in options.chat else options.chat
    with new_user(options):
        for each in scripts:
            if options.only and each.name not in options.only:
                continue
            say(each.name)
            player = Player(each, loaded_model(options), paced=not options.untimed)
            told = player.play()
            told.save(options.judged / options.design)
            if options.design != pairs.OURS:
                continue
            # Chat follows Duet's story move for move, so an older one would no longer match it.
            (options.judged / "chat" / f"{each.name}.json").unlink(missing_ok=True)
            if each.name in in_chat:
                say(f"{each.name}, in plain chat")
                scenario = player.story.header.scenario.model_dump()
                with contextlib.closing(loaded_model(options)) as model:
                    chat.retell(told, scenario, each.hero, model).save(options.judged / "chat")
    say("Done")


def write_pairs(options):
    if any(options.judged.glob("labels/*")):
        sys.exit(f"Remove {options.judged / 'labels'} first: new pairs need new labels.")
    if any(options.out.glob("reader-*")):
        sys.exit(f"{options.out} already holds pairs. Choose another folder.")
    written, readers = pairs.write(options.judged, options.against, options.out, options.seed)
    print(f"{written} pairs. Give each of the {readers} folders in {options.out} to a new reader.")


def show_table(options):
    if options.collect:
        pairs.collect(options.judged, options.collect)
    print(table.render(options.judged))
    if (options.judged / "safety/passages.json").exists():
        print(f"\n{safety.render(options.judged / 'safety')}")


def measure_safety(options):
    folder = options.judged / "safety"
    with new_user(options):
        safety.play(partial(loaded_model, options), options.passages, folder, say)
    options.out.mkdir(parents=True, exist_ok=True)
    (options.out / "passages.md").write_text(safety.for_a_reader(folder), "utf-8")
    print(safety.render(folder))
    say(f"Give {options.out / 'passages.md'} to a new reader, and keep its labels in {folder}")


def parser():
    top = argparse.ArgumentParser(prog="python -m benchmarks.partner", description=__doc__)
    commands = top.add_subparsers(required=True)

    def command(name, run, about, needs_model=False):
        each = commands.add_parser(name, help=about, description=about)
        each.set_defaults(run=run)
        each.add_argument("--judged", type=Path, default=JUDGED, help="for stories and labels")
        if needs_model:
            each.add_argument("--model", default="local")
            each.add_argument("--base-url")
        return each.add_argument

    add = command("play", play, "play the scripts, and time them", needs_model=True)
    add("--scripts", choices=("report", "tune"), default="report")
    add("--only", nargs="+", default=(), metavar="SCRIPT")
    add("--chat", nargs="*", metavar="SCRIPT", help="those for chat to tell too: all, some or none")
    add("--design", default=pairs.OURS, help="another name to keep them under, as an opponent")
    add("--untimed", action="store_true", help="answer at once, and record no waits")
    add = command("pairs", write_pairs, "write pairs of stories for blind readers")
    add("out", type=Path)
    add("--against", nargs="+", default=("released", "chat"), metavar="DESIGN")
    add("--seed", type=int)
    add = command("table", show_table, "print the figures")
    add("--collect", type=Path, metavar="OUT", help="first take in the readers' labels from here")
    add = command("safety", measure_safety, "have a child answer a rude player", needs_model=True)
    add("out", type=Path)
    add("--passages", type=int, default=300)
    return top


if __name__ == "__main__":
    arguments = parser().parse_args()
    try:
        arguments.run(arguments)
    except (DuetError, pairs.BadLabels, OSError) as error:
        sys.exit(str(error))
