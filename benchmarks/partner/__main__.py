"""The partner, measured: by stories that were played live, by its waits, and with a child."""

import argparse
import contextlib
import os
import shutil
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from threading import Event

from benchmarks.partner import live, safety, waits
from duet.cli.status import StatusLine
from duet.core.errors import DuetError
from duet.home import paths
from duet.llm.choose import choose_model

JUDGED = Path(__file__).with_name("judged")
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


def keep_stories(options):
    folder = options.judged / "live"
    folder.mkdir(parents=True, exist_ok=True)
    for log in options.logs:
        shutil.copyfile(log, folder / log.name)
    for sheet in live.write_sheets(folder):
        print(f"Give {sheet} to a new reader, and then delete it.")


def show_table(options):
    print(live.render(options.judged / "live"))
    if (options.judged / "safety/passages.json").exists():
        print(f"\n{safety.render(options.judged / 'safety')}")


def measure_waits(options):
    with new_user(options):
        print(waits.measure(partial(loaded_model, options), say))
    say("Done")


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

    add = command("live", keep_stories, "keep stories that were played live, for readers to label")
    add("logs", type=Path, nargs="*")
    command("table", show_table, "print the figures from the labels")
    command("waits", measure_waits, "time the model's answers, beside plain chat", needs_model=True)
    add = command("safety", measure_safety, "have a child answer a rude player", needs_model=True)
    add("out", type=Path)
    add("--passages", type=int, default=300)
    return top


if __name__ == "__main__":
    arguments = parser().parse_args()
    try:
        arguments.run(arguments)
    except (DuetError, live.BadLabels, OSError) as error:
        sys.exit(str(error))
