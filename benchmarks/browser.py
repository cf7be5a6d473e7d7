"""What the browser adds to the first word of a reply, and how long a long story takes to open.

python benchmarks/browser.py [--runs N] [--turns N]

It needs the dev extra and Chromium. The model is the tests' fake server, which answers at once.
The baseline is the same work done by calling the Session directly, in the same run.
"""

import argparse
import contextlib
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from duet.core.dice import Roll
from duet.partner.perform import Nobody
from duet.session import controls
from duet.session.models import ModelOptions
from duet.session.plan import Plan, make_header
from duet.session.session import Session
from duet.story import library
from duet.story.story import Story

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from fake_server import FakeServer, prose

CONTEXT = 1_000_000
"""Large enough that no summary is written during a measurement."""
LINE = "I skim a stone."

# Both end when the text is in the page and has been laid out. The screen's next refresh follows.
FIRST_WORD = """() => new Promise((resolve) => {
  const live = document.querySelector("#live p"), began = performance.now();
  new MutationObserver((_, watch) => {
    if (!live.textContent || !live.offsetHeight) return;
    watch.disconnect();
    resolve(performance.now() - began);
  }).observe(live, {childList: true});
  document.querySelector("#ask .send").click();
})"""
OPENED = """window.opened = new Promise((resolve) => {
  new MutationObserver((_, watch) => {
    if (!document.querySelector("#ask")?.offsetHeight) return;
    watch.disconnect();
    resolve(performance.now());
  }).observe(document, {childList: true, subtree: true});
})"""


class Stopwatch(Nobody):
    first_word = 0.0

    def words(self, text: str) -> None:
        self.first_word = self.first_word or time.perf_counter()

    def played(self, node: object) -> None:
        pass

    def notice(self, text: str) -> None:
        pass


def make_story(turns: int) -> Path:
    """A story with that many turns behind it, stopped where the player writes a scene."""
    header, _ = make_header(Plan(seed=1, turns=turns + 10), {})
    with Story.create(library.new_path("long"), header) as story:
        while True:
            need = story.head.need
            if isinstance(need, Roll):
                story.play({"faces": need.faces(header.seed)}, "dice")
            elif need.kind == "scene" and need.seat == "a" and story.head.state.turn > turns:
                return story.path
            else:  # Using cards would end the game early.
                text = f"{prose(len(story.steps))} {prose(-len(story.steps))}"
                story.play(need.defaults() | {"card": "stop", "text": text}, "human")


def open_directly(path: Path, fake: FakeServer) -> Session:
    session = Session(
        Story.open(path), ModelOptions("fake", fake.url, CONTEXT).choose(), Stopwatch()
    )
    session.advance()
    return session


def first_word(page: Page, link: str, fake: FakeServer, runs: int) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {"directly": [], "in the browser": []}
    page.goto(f"{link}story/{make_story(0).stem}/")
    with contextlib.closing(open_directly(make_story(0), fake)) as session:
        for _ in range(runs + 1):
            session.view.first_word, began = 0.0, time.perf_counter()
            session.submit(session.head, {"text": LINE})
            session.advance()
            times["directly"].append((session.view.first_word - began) * 1000)
            controls.undo(session)

            page.fill("#ask[data-kind=scene] textarea", LINE)
            times["in the browser"].append(page.evaluate(FIRST_WORD))
            page.wait_for_selector("#ask[data-kind=more]")
            page.get_by_role("button", name="Undo", exact=True).click()
            page.wait_for_selector("#ask[data-kind=scene]")
    return {way: each[1:] for way, each in times.items()}  # The first call loads the client.


def opening(
    page: Page, link: str, fake: FakeServer, runs: int, turns: int
) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {"directly": [], "in the browser": []}
    path = make_story(turns)
    page.add_init_script(OPENED)
    for _ in range(runs):
        page.goto("about:blank")
        assert page.request.post(f"{link}leave").ok
        began = time.perf_counter()
        with contextlib.closing(open_directly(path, fake)):
            times["directly"].append((time.perf_counter() - began) * 1000)
        page.goto(f"{link}story/{path.stem}/")
        times["in the browser"].append(page.evaluate("opened"))
    return times


@contextlib.contextmanager
def serving(fake: FakeServer) -> Iterator[str]:
    flags = ["--no-open", "--port", "0", "--model", "fake", "--base-url", fake.url]
    command = [sys.executable, "-m", "duet", "serve", *flags, "--context", str(CONTEXT)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            yield process.stdout.readline().decode().strip()
        finally:
            process.terminate()


def report(title: str, times: dict[str, list[float]]) -> None:
    print(title)
    for way, each in times.items():
        middle = statistics.median(each)
        print(f"  {way:<17}{middle:5.0f} ms  ({min(each):.0f} to {max(each):.0f}, n={len(each)})")
    direct, browser = map(statistics.median, times.values())
    print(f"  {'the page adds':<17}{browser - direct:5.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=15)
    parser.add_argument("--turns", type=int, default=500)
    wanted = parser.parse_args()
    chromium = shutil.which("chromium") or sys.exit("This needs chromium on PATH.")
    with tempfile.TemporaryDirectory() as home:
        os.environ["DUET_HOME"] = home
        os.environ.pop("DUET_API_KEY", None)
        with FakeServer(chunk_delay=0.005) as fake, serving(fake) as link, sync_playwright() as web:
            page = web.chromium.launch(executable_path=chromium).new_page()
            times = first_word(page, link, fake, wanted.runs)
            report("From sending a passage to the reply's first word (median)", times)
            times = opening(page, link, fake, wanted.runs, wanted.turns)
            report(f"From nothing to the question, in a {wanted.turns}-turn story (median)", times)


if __name__ == "__main__":
    main()
