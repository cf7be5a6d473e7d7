"""The embedder, with its real weights. The language model beside it is the tiny one."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import psutil
import pytest

from duet.core.errors import Cancelled
from duet.llm.builtin import download
from duet.llm.builtin.catalogue import MODEST, TINY
from duet.llm.choose import choose_model
from duet.llm.types import ModelError
from duet.llm.waiting import Unwatched

pytestmark = pytest.mark.real_model

# The start of each vector, from the maker's checkpoint run by the transformers library.
REFERENCE = {
    "I offer him money.": [-0.016, 0.111, 0.006, -0.041, -0.071, -0.027, 0.103, 0.004],
    "Bribe the guard!": [-0.05, 0.159, -0.008, -0.057, 0.023, -0.034, 0.148, -0.062],
    "Zoë's unbelievably old café": [0.015, -0.027, 0.007, -0.001, 0.002, 0.059, 0.04, -0.101],
}


@pytest.fixture
def model(tmp_path, monkeypatch):
    download.first_available([TINY], 4096, Unwatched(), Event())
    assert download.add_embedder(MODEST.embedder, Unwatched(), Event()) is None
    shutil.copy(TINY.path, tmp_path / MODEST.path.name)
    shutil.copy(MODEST.embedder.path, tmp_path)
    monkeypatch.setenv("DUET_MODELS_DIR", str(tmp_path))
    model = choose_model(MODEST.name)
    yield model
    model.close()


def test_its_vectors_are_the_makers(model):
    rows = model.embedder().embed(list(REFERENCE), Event())
    assert np.allclose(rows[:, :8], list(REFERENCE.values()), atol=0.008)


def test_any_text_gets_a_unit_row(model):
    texts = ["", " ", "!" * 9999, "한" * 999, "\ud800 \0", "a heron " * 2000]
    rows = model.embedder().embed(texts, Event())
    assert np.allclose(np.linalg.norm(rows, axis=1), [1] * len(texts), atol=0.001)
    assert model.embedder().embed([], Event()).shape == (0, rows.shape[1])


def test_rows_keep_their_order_across_batches_and_threads(model):
    texts = [f"Room {n}" for n in range(40)]
    with ThreadPoolExecutor() as pool:
        forwards, backwards = pool.map(model.embedder().embed, (texts, texts[::-1]), [Event()] * 2)
    assert list((forwards @ backwards[::-1].T).argmax(axis=1)) == list(range(40))


def test_a_cancelled_call_leaves_it_ready(model, player):
    player.cancel.set()
    with pytest.raises(Cancelled):
        model.embedder().embed(["Hello"], player.cancel)
    assert len(model.embedder().embed(["Hello"], Event())) == 1


def test_it_starts_and_stops_with_the_model(model, player):
    before = set(psutil.Process().children())
    model.prepare(player, player.cancel)
    assert len(set(psutil.Process().children()) - before) == 2
    model.close()
    with pytest.raises(Cancelled):
        model.embedder().embed(["Hello"], Event())
    assert set(psutil.Process().children()) <= before


def test_a_damaged_file_is_named_and_then_done_without(model, player):
    MODEST.embedder.path.write_bytes(b"GGUF, but no more")
    with pytest.raises(ModelError, match=MODEST.embedder.path.name):
        model.embedder().embed(["Hello"], Event())
    assert model.embedder() is None
    assert player.ask(model, grammar='root ::= "Yes."') == "Yes."


def test_a_model_plays_on_if_its_embedder_cannot_be_had(model, player, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    MODEST.embedder.path.unlink()
    model.warm(player.request(), player.cancel)
    assert "MiniLM" in model.download_notice()
    assert player.ask(model, grammar='root ::= "Yes."') == "Yes."
    assert model.embedder() is None and choose_model(MODEST.name).download_notice() is None


def test_the_tiny_model_and_a_users_file_have_none(model):
    assert choose_model("local/tiny").embedder() is None
    assert choose_model(str(MODEST.path)).embedder() is None
