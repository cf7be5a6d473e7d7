"""The built-in runtime, with the real tiny model."""

import json
import re
import shutil
import socket
import subprocess
import sys
import time
from threading import Event
from urllib.parse import urlsplit

import httpx2
import pytest

from duet.core.errors import Cancelled
from duet.llm.builtin.catalogue import TINY
from duet.llm.builtin.model import BuiltinModel
from duet.llm.choose import choose_model
from duet.llm.waiting import Unwatched

pytestmark = pytest.mark.real_model

SAMPLES = [
    "Jason kneels by the pond. \"It's 4:15,\" he says; the heron doesn't move.\n\n" * 4,
    "池のほとりで、彼女は静かに息をした。🙂",
    "Über dem Teich schwebte ein Schmetterling. Она ждёт у пруда.",
]


@pytest.fixture(scope="module")
def tiny():
    model = BuiltinModel("local/tiny", debug=True)
    model.prepare(Unwatched(), Event())
    yield model
    model.close()


def is_listening(url):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", urlsplit(url).port)) == 0


def cached_tokens(capsys):
    return int(re.findall(r'"cached_tokens":(\d+)', capsys.readouterr().err)[-1])


def test_it_keeps_to_a_schema_or_a_grammar(tiny, player, schema):
    assert json.loads(player.ask(tiny, schema=schema, temperature=0))["pick"] in ("will", "hope")
    assert player.ask(tiny, grammar='root ::= "It " ("rains" | "snows") "."') == player.screen
    assert player.screen in ("It rains.", "It snows.") and player.usage.dollars == 0


@pytest.mark.parametrize("word", ["blue", "Jason"])
def test_a_word_to_avoid_is_not_written(tiny, player, word):
    def finish(**more):
        words = f"It is {word}. " * 6
        rules = 'root ::= "It is " [a-zA-Z]{1,12} "."'
        return player.ask(tiny, words, grammar=rules, temperature=0, **more)

    assert finish() == f"It is {word}." != finish(avoid=(word, "池", "Q"))


def test_a_favoured_word_is_likelier_unless_it_is_also_avoided(tiny, player):
    def purples(**more):
        asked = {"grammar": 'root ::= "It is " [a-z]{1,8} "."', "temperature": 1, **more}
        replies = [player.ask(tiny, "Is it red or purple?", seed=n, **asked) for n in range(20)]
        return replies.count("It is purple.")

    assert purples(favour=("purple",)) > purples()
    assert purples(favour=("purple",), avoid=("purple",)) == 0


def test_a_lean_tips_a_verdict(tiny, player):
    for word in ("safe", "no"):
        asked = {"grammar": 'root ::= "safe" | "no"', "temperature": 0, "lean": ((word, 50),)}
        assert player.ask(tiny, "Is a cat safe?", **asked) == word


@pytest.mark.parametrize("words", SAMPLES)
def test_the_count_is_never_too_few_and_close(words, tiny, player):
    counted = tiny.count(player.request(words).messages)
    player.ask(tiny, words, grammar='root ::= "Yes."')
    assert player.usage.tokens_in <= counted <= player.usage.tokens_in + 45


@pytest.mark.parametrize("words", SAMPLES)
def test_the_count_errs_high_before_the_model_is_loaded(words, tiny, player):
    player.ask(tiny, words, grammar='root ::= "Yes."')
    assert (
        BuiltinModel("local/tiny").count(player.request(words).messages) >= player.usage.tokens_in
    )


def test_a_warmed_prompt_is_not_read_again(tiny, player, capsys):
    tiny.warm(player.request("A heron waits. " * 10), player.cancel)
    player.ask(tiny, "On the other slot.", slot=1, grammar='root ::= "Yes."')
    player.ask(tiny, "A heron waits. " * 10, grammar='root ::= "Yes."')
    assert cached_tokens(capsys) > 40


def test_a_cancelled_reply_leaves_the_model_ready(tiny, player, new_player):
    player.words = lambda _: player.cancel.set()
    with pytest.raises(Cancelled):
        player.ask(tiny, max_tokens=3000, grammar='root ::= "On and on. " root')
    assert new_player().ask(tiny, grammar='root ::= "Yes."') == "Yes."


def test_no_other_program_can_use_it(tiny):
    url = f"{tiny.endpoint.url}/chat/completions"
    assert httpx2.post(url, json={}, trust_env=False).status_code == 401


def test_a_saved_cache_outlives_the_process(tiny, player, capsys, tmp_path, monkeypatch):
    path = shutil.copy(TINY.path, tmp_path / "mine.gguf")
    monkeypatch.setenv("DUET_MODELS_DIR", str(tmp_path))
    request = player.request("A heron waits. " * 10)
    first, second = (choose_model(str(path), debug=True) for _ in range(2))
    first.warm(request, player.cancel)
    for story in ("oldest", "older", "story"):
        first.save_cache(story)
    first.close()
    assert len(list(tmp_path.glob("caches/*"))) == 2 and not is_listening(first.endpoint.url)

    second.restore_cache("story")
    second.warm(request, player.cancel)
    second.close()
    assert cached_tokens(capsys) > 40


def test_examples_saved_by_one_story_serve_the_next(tiny, player, capsys, tmp_path, monkeypatch):
    shutil.copy(TINY.path, tmp_path / TINY.path.name)
    monkeypatch.setenv("DUET_MODELS_DIR", str(tmp_path))
    for story in ("first", "second"):
        model = BuiltinModel("local/tiny", debug=True)
        model.restore_cache(story)
        model.warm(player.request("A frog sings."), player.cancel)
        model.warm(player.request("A heron waits. " * 10, slot=2), player.cancel)
        model.save_cache(story, finished=True)
        model.close()
        assert (cached_tokens(capsys) > 40) == (story == "second")
    assert [path.suffix for path in tmp_path.glob("caches/*")] == [".examples"]


def test_a_cache_saved_under_other_settings_is_passed_over(tiny, player, tmp_path, monkeypatch):
    path = shutil.copy(TINY.path, tmp_path / TINY.path.name)
    monkeypatch.setenv("DUET_MODELS_DIR", str(tmp_path))
    for spec in (str(path), "local/tiny"):  # The same file, without and with its tuning.
        model = BuiltinModel(spec)
        model.restore_cache("story")
        assert player.ask(model, "It rains. " * 8, max_tokens=40, temperature=0)
        model.save_cache("story")
        model.close()
    assert len(list(tmp_path.glob("caches/*"))) == 1


def test_it_stops_when_duet_is_killed(tiny):
    code = (
        "from duet.llm import choose, waiting; import os, threading;"
        "model = choose.choose_model('local/tiny');"
        "model.prepare(waiting.Unwatched(), threading.Event());"
        "print(model.endpoint.url, flush=True); os._exit(1)"
    )
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert run.stderr == ""
    for _ in range(300):
        if not is_listening(run.stdout.strip()):
            return
        time.sleep(0.1)
    pytest.fail("The runtime is still listening.")
