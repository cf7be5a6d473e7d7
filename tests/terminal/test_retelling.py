"""A retelling from within play, and a series as one book."""

import re
import zipfile

from fake_server import FakeServer

from duet.story import library


def faithful(body):
    passages = re.findall(r"(?m)^\[\w+\] (.*)", body["messages"][0]["content"])
    return "RETOLD " + " ".join(passages) if passages else '"Hm," she says.'


def test_export_retold_writes_a_book_and_the_last_screen_names_the_command(duet):
    with FakeServer(faithful) as server:
        flags = "--base-url", server.url, "--model", "fake", "--turns", 1
        lines = ["", "", "I wave.", "/export retold", *[""] * 20]
        shown = duet("play", "--seed", 3, *flags, lines=lines).words
    book = zipfile.ZipFile(library.find(None).with_suffix(".retold.epub"))
    assert any(b"RETOLD" in book.read(name) for name in book.namelist())
    assert "The retelling took 2 model calls" in shown and "--polish --format epub" in shown


def test_a_series_is_bound_in_parts_with_its_characters(duet):
    flags = "--model", "none", "--turns", 1, "--seed", 3
    shown = duet("play", "--scenario", "laundry", *flags, lines=[""] * 40).words
    assert "--polish" not in shown
    first = library.find(None)
    duet("sequel", *flags, lines=[""] * 40)
    (second,) = (entry.log for entry in library.entries() if entry.log != first)
    book = duet("export", second, "--series").out
    assert "*A story in 2 parts*" in book and "Other Stories" not in book
    assert re.search(
        "## Part 1: .*## [^\n]*[Pp]art 2.*## Characters\n\n- .*## Colophon", book, re.DOTALL
    )
    assert "Part 1" not in duet("export", first, "--series").out
