"""`duet export --polish`."""

import re
from dataclasses import replace

import pytest
from export.reading import own, run
from fake_server import FakeServer

from duet import export
from duet.core.errors import DuetError, UsageError
from duet.home import settings
from duet.partner import retelling
from duet.story.records import Veil

KINDS = ('I haul on link {}. "Mind your toes, Hob!"', "Mule {} bolts across frozen puddles.")
TEXTS = [KINDS[n % 2].format(n) for n in range(200)]  # No two alike, or a reply would be a loop.


def faithful(body):
    passages = re.findall(r"(?m)^\[\w+\] (.*)", body["messages"][0]["content"])
    return " ".join(f"RETOLD {text}" for text in passages)


@pytest.fixture
def story(play):
    return play("one-page", scenario=own("one-page"), texts=TEXTS)


def polish(story, server, *more, model="fake"):
    return run(story.path, "--polish", "--base-url", server.url, "--model", model, *more)


def test_it_retells_each_chapter_is_marked_and_leaves_the_log_alone(story, tmp_path):
    log = story.path.read_bytes()
    with FakeServer(faithful) as server:
        done = polish(story, server)
        assert len(server.requests) == 3 and "part 3 of 3" in done.stderr
        assert re.search("ends like this.*RETOLD", str(server.requests[1]["messages"]))
        # Another format costs nothing.
        assert polish(story, server, "--format", "epub").stdout.endswith(".retold.epub\n")
        assert len(server.requests) == 3
    opening, _, colophon = done.stdout.partition("## Colophon")
    assert opening.count("RETOLD") == len(story.passages) and "**Wenna:**" not in opening
    assert "A retelling by a language model" in opening and "## 2. The High Pass" in opening
    assert "retelling by the language model fake" in colophon and "stand-in" in colophon
    assert story.path.read_bytes() == log


@pytest.mark.parametrize(
    ("spoil", "fault"),
    [
        (lambda text: text.replace("Mind your toes", "Take care"), "lost the spoken words"),
        (
            lambda text: text.replace("bolts across frozen puddles", "is not there any more"),
            "left out this",
        ),
        (lambda text: text + " ".join(f"Then it is day {n}." for n in range(60)), "far longer"),
    ],
)
def test_an_unfaithful_retelling_is_asked_for_again_and_then_left_out(story, spoil, fault):
    def reply(body):
        return spoil(faithful(body)) if len(server.requests) <= 3 else faithful(body)

    with FakeServer(reply) as server:
        done = polish(story, server)
    assert fault in server.requests[1]["messages"][0]["content"]
    first, second = re.split("## [12]", done.stdout)[1:]
    assert "RETOLD" not in first and f"**Wenna:** {TEXTS[1]}" in first and "RETOLD" in second
    for told in (done.stderr, second.partition("Colophon")[2]):
        assert "In “The Toll Bridge”, 1 part could not be retold" in told


def test_a_retelling_brings_in_no_subject_that_is_kept_out(story, home):
    home.mkdir(exist_ok=True)
    (home / "settings.toml").write_text('keep_out = ["spiders"]\n')

    def reply(body):
        return faithful(body) + " A spider runs." * (len(server.requests) == 1)

    with FakeServer(reply) as server:
        book = polish(story, server).stdout
    assert "spider" not in book and book.count("RETOLD") == len(story.passages)


def test_the_same_calls_give_the_blurb_the_people_and_the_titles(story):
    above = (
        "**Title:** Iron Toll\nBLURB: Who pays?\nPERSON: Hob | A mule.\nPERSON: Zed | Made up.\n\n"
    )
    with FakeServer(lambda body: above + faithful(body)) as server:
        book = polish(story, server).stdout.partition("## Colophon")[0]
    asked = [request["messages"][0]["content"] for request in server.requests]
    assert [("BLURB" in each, "TITLE" in each) for each in asked] == [
        (True, True),
        (False, True),
        (False, False),
    ]
    assert "\n\nWho pays?\n\n- **Hob.** A mule.\n\n## 1. Iron Toll\n\nRETOLD" in book
    assert "## Epilogue" in book and not re.search("Zed|BLURB|Title", book)


@pytest.mark.parametrize(
    ("retold", "is_faithful"),
    [('"Where is the ferryman tonight?" Ada asked.', True), ("Ada wondered about it all.", False)],
)
def test_a_players_spelling_may_be_mended_but_their_speech_is_kept(retold, is_faithful):
    typed = retelling.Source("Ada", '"where is the feryman tonight"', typed=True)
    typed = replace(typed, spoken=(typed.text.strip('"'),))
    assert (not retelling.faults([typed], retold)) == is_faithful


def test_a_long_chapter_is_retold_in_parts_that_fit_and_no_veiled_word_is_sent(play):
    texts = [" ".join(f"Tide {at}{n} turns." for n in range(50)) for at in range(30)]
    story = play(turns=3, scenario=own("still-moment"), texts=["VEILED", *texts])
    story.note(Veil(step=story.passages[0].step.id))
    with FakeServer(faithful, context=4096) as server:
        found = polish(story, server).stdout
    assert len(server.requests) > 3 and "VEILED" not in str(server.requests)
    assert found.count(" turns.") == 50 * (len(story.passages) - 1) and "could not" not in found


def test_the_budget_stops_it_and_the_next_run_pays_only_for_the_rest(story, tmp_path):
    settings.store("price_in", "100")
    settings.store("price_out", "100")
    with FakeServer(faithful) as server:
        with pytest.raises(DuetError, match=r"budget.*No book was written"):
            polish(story, server, "--budget", "0.0001", "-o", tmp_path / "tale.md")
        assert not server.requests and not (tmp_path / "tale.md").exists()
        server.faults = [None, "401"]
        with pytest.raises(DuetError, match="kept for the next run"):
            polish(story, server)
        assert polish(story, server).exit_code == 0 and len(server.requests) == 4


def test_what_cannot_work_is_refused_before_any_call(story, tmp_path):
    (tmp_path / "mine.md").write_text("Mine.", "utf-8")
    with FakeServer(faithful) as server:
        for name in ("qwen3:0.6b", "Llama-3.2-3B-Instruct", "smol-135m"):
            with pytest.raises(UsageError, match="too small"):
                polish(story, server, model=name)
        for name, why in (("local", "too small"), ("none", "needs a model")):
            with pytest.raises(UsageError, match=why):
                run(story.path, "--polish", "--model", name)
        for wrong in (("--style", "full"), ("--format", "json"), ("--context", "2048")):
            with pytest.raises(UsageError):
                polish(story, server, *wrong)
        with pytest.raises(export.NotOurs):
            polish(story, server, "-o", tmp_path / "mine.md")
        assert not server.requests
        assert polish(story, server, model="qwen3-30b-a3b-1m").exit_code == 0


def test_a_retelling_that_breaks_the_rule_on_children_is_not_used(play):
    scenario = own("one-page").but(limits=("The child is never hurt.",))
    story = play("one-page", scenario=scenario, texts=TEXTS)
    with FakeServer(lambda body: f"{faithful(body)} It is UNFIT.") as server:
        done = polish(story, server)
    assert "no romance of any kind" in server.requests[0]["messages"][0]["content"]
    assert "RETOLD" not in done.stdout and "could not be retold" in done.stderr
