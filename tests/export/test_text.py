"""Story text stays text, and arrives whole."""

import io
import json
import re
import shutil
import subprocess
import zipfile
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from duet import export, scenarios
from duet.core.text import printable
from duet.export.book import bind, tale_of
from duet.story.records import Telling, Title

GITHUB = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [
    *"*_`~#>-+=|:[]()<&!\\$%^{} \t\n\r\x00\x07\x85\u2028\u202e\uffff",
    *("\n\n", "    ", "---", "===", "```", "1. ", "2) ", "word", "1", "* ", "**", "|-|-|"),
    *("<script>alert(1)</script>", "<img src=x onerror=alert(1)>", "<!--", "]]>", "&amp;", "&#60;"),
    *("[a](javascript:x)", "![a](b)", "[a]: b", "<http://a.b>", "{{ 7*7 }}", "\x1b[31m"),
    *("池のほとり", "مرحبا", "שלום", "é", "👩‍👧"),
]
HOSTILE = "\n".join(PIECES)
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=14).map("".join)


class Page(HTMLParser):
    """A document's words, and its structure apart from what a passage may hold."""

    def __init__(self, html):
        super().__init__()
        self.words, self.structure = "", []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        if tag not in ("p", "br", "em", "strong"):
            self.structure.append((tag, attributes))

    def handle_data(self, data):
        self.words += data


def pages(story, style):
    _, matter, body = re.split("(?m)^---\n", export.render(story, style, "md").decode())
    for line in matter.splitlines():
        json.loads(line.partition(": ")[2])
    book = zipfile.ZipFile(io.BytesIO(export.render(story, style, "epub")))
    for name in book.namelist():
        if name.endswith((".xhtml", ".opf", ".xml", ".svg")):
            ElementTree.fromstring(book.read(name))
    chapters = b"".join(book.read(name) for name in book.namelist() if "chapter" in name)
    html = export.render(story, style, "html")
    return [Page(GITHUB.render(body)), Page(html.decode()), Page(chapters.decode())]


def letters(text):
    return re.sub(r"[\s*_]", "", printable(text))


@pytest.mark.parametrize("style", export.STYLES)
def test_every_passage_comes_through_whole_and_changes_no_structure(play, style, monkeypatch):
    monkeypatch.setattr("resvg_py.svg_to_bytes", lambda *given, **more: b"")  # It is slow.
    story = play("one-page", steps=4)
    while not story.passages:
        play(story=story, steps=1)
    step = story.passages[0].step.id
    story.note(Telling(step=step, text="Plain."))
    plain = pages(story, style)

    @settings(max_examples=30)
    @given(texts.filter(letters))
    @example(HOSTILE)
    def check(text):
        story.note(Telling(step=step, text=text))
        story.note(Title(text=text))
        for page, before in zip(pages(story, style), plain, strict=True):
            assert page.structure == before.structure
            # Once as the title, and once as the passage.
            assert letters(page.words).count(letters(text)) >= 2
        events = json.loads(export.render(story, style, "json"))["events"]
        assert next(event["text"] for event in events if event["type"] == "prose") == text

    check()


def hostile_setting(name):
    scenario = scenarios.load("one-page", "dragon")
    cast = [who.model_copy(update={"name": name, "gear": (name,)}) for who in scenario.characters]
    scenes = [scene.model_copy(update={"title": name, "goal": name}) for scene in scenario.scenes]
    changes = {"title": name, "premise": name, "characters": cast[:1], "scenes": scenes}
    return scenario.model_copy(
        update={k: tuple(v) if type(v) is list else v for k, v in changes.items()}
    )


@pytest.mark.parametrize("name", ["# <b>x</b>\n---\n[a](b) | `c`", "1. \x1b[2J\x07- > &lt;"])
def test_names_change_no_structure(play, name):
    plain, hostile = (
        pages(play("one-page", scenario=hostile_setting(each), turns=3), "full")
        for each in ("Ann", name)
    )
    assert [page.structure for page in hostile] == [page.structure for page in plain]


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("*She sighs.* No.", "<em>She sighs.</em> No."),
        ("a **bold** _step_", "a <strong>bold</strong> <em>step</em>"),
        ("彼は*静かに*笑う", "彼は<em>静かに</em>笑う"),
        ("2*3*4, f*** it, snake_case_name", "2*3*4, f*** it, snake_case_name"),
        ("* not a list *", "* not a list *"),
        ("*She said **no** twice*", "<em>She said <strong>no</strong> twice</em>"),
        ("**a *b* c** _d *e* f_", "<strong>a <em>b</em> c</strong> <em>d <em>e</em> f</em>"),
        ("***both*** d*mn *it*", "<em><strong>both</strong></em> d*mn <em>it</em>"),
    ],
)
def test_emphasis_reads_as_emphasis_and_other_stars_stay(play, text, html):
    story = play("one-page", steps=5, texts=[text])
    assert f"<p>{html}</p>" in GITHUB.render(export.render(story, "story", "md").decode())
    assert f'<p dir="auto">{html}</p>' in export.render(story, "story", "html").decode()


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("彼は**「鍵」**を見て**「箱」**を。", "彼は<b>「鍵」</b>を見て<b>「箱」</b>を。"),
        ('그는 **"열쇠"**를 본다', "그는 <b>&#34;열쇠&#34;</b>를 본다"),
        ("他说**好。**OK", "他说<b>好。</b>OK"),
    ],
)
def test_emphasis_needs_no_spaces_in_a_script_that_has_none(play, text, html):
    page = export.render(play("one-page", steps=5, texts=[text]), "story", "html").decode()
    assert f'<p dir="auto">{html}</p>' in page.replace("strong>", "b>")


def test_obsidians_marks_are_escaped(play):
    story = play(steps=5, texts=["%%hid%% ==lit== [[link]] #tag $x$"])
    found = export.render(story, "story", "md").decode()
    assert r"%\%hid%\% =\=lit=\= \[\[link]] \#tag \$x\$" in found


@pytest.mark.parametrize(
    ("language", "tag"),
    [
        ("", "en"),
        ("Arabic", "ar"),
        ("日本語", "ja"),
        ("pt-br", "pt-BR"),
        ("zh-Hant", "zh-Hant"),
        ("en_us", "en-US"),
        ("fil", "fil"),
        ("Lao", "lo"),
        ("Thai", "th"),
        ("Brazilian Portuguese", "pt-BR"),
        ("Elvish", "und"),
        ('"><b>', "und"),
    ],
)
def test_a_page_names_its_language(play, language, tag):
    page = export.render(play(steps=0, language=language), "full", "html").decode()
    assert f'<html lang="{tag}">' in page


@pytest.mark.parametrize(("text", "tag"), [("池のほとりで待つ。", "ja"), ("שלום לך", "he")])
def test_a_story_with_no_language_named_is_known_by_its_script(play, text, tag):
    page = export.render(play("one-page", steps=5, texts=[text]), "story", "html").decode()
    assert f'<html lang="{tag}">' in page


def test_emphasis_without_end_is_still_a_document(play):
    story = play("one-page", steps=5, texts=["*a " * 400 + "b* " * 400])
    assert [
        letters(page.words).count("a" * 400 + "b" * 400) > 0 for page in pages(story, "story")
    ] == [True] * 3


def test_a_page_needs_no_other_file_and_draws_its_dice(play):
    page = export.render(play(turns=2), "full", "html").decode()
    assert not re.search(r"<script|<link|src=|href=|url\(|@import", page)
    die = re.search(r'aria-label="(\d) on a 6-sided die">(.*?)</svg>', page)
    assert die[2].count("<circle") == int(die[1])


def test_a_book_passes_epubcheck(play, tmp_path):
    checker = shutil.which("epubcheck") or pytest.skip("epubcheck is not installed")
    story = play("one-page", turns=6, texts=[HOSTILE, "*Plain.*"], language="Arabic")
    story.note(Title(text=HOSTILE))
    # One run of the checker is slow, so the book has the parts of two styles.
    tales = [tale_of(story, "story"), tale_of(story, "full"), tale_of(play(turns=1), "teaching")]
    book = tmp_path / "book.epub"
    book.write_bytes(export.set_in("epub", bind(tales, "story", author=HOSTILE)))
    # Debian installs the jar itself under that name.
    java = ["java", "-XX:TieredStopAtLevel=1", "-jar"] if zipfile.is_zipfile(checker) else []
    done = subprocess.run([*java, checker, "--failonwarnings", book], capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr
