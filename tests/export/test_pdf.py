"""PDFs, read back as their readers' programs read them."""

import re
import sys

import pypdfium2
import pytest
import typst
from export.reading import own, run

from duet import export
from duet.core.errors import DuetError
from duet.export import volumes
from duet.export.book import bind, tale_of
from duet.story.records import Aside, Title

MARKUP = r'#panic("x") #read("/no/file") $x$ <label> @ref = head // gone \u{41} ] ) `raw`'


@pytest.fixture(autouse=True)
def only_built_in_fonts(monkeypatch):
    compile = typst.compile
    monkeypatch.setattr(
        typst,
        "compile",
        lambda *given, **more: compile(*given, **more | {"ignore_system_fonts": True}),
    )


def pages(content):
    document = pypdfium2.PdfDocument(content)
    return [letters(page.get_textpage().get_text_range()) for page in document]


def letters(text):
    return re.sub(r"[^\w#$<>@=/\\{}\])`]", "", text).casefold()


def test_a_long_record_is_set_in_volumes_that_read_as_one(play, monkeypatch):
    monkeypatch.setattr(volumes, "PARTS", 16)
    stories = [play(turns=3), play("one-page", turns=1)]
    content = export.set_in("pdf", bind([tale_of(story, "full") for story in stories], "full"))
    contents, *inside = pages(content)
    assert len(inside) > len(stories)
    assert all(page.endswith(str(number)) for number, page in enumerate(inside, 1))
    for story in stories:
        number = int(re.search(rf"{letters(story.title)}(\d+)", contents)[1])
        assert f"recordsofplaymadewithduet{letters(story.title)}" in inside[number - 1]
    told = "".join(page.rstrip("0123456789") for page in inside)
    assert len(re.findall(r"passage\d+the", told)) == sum(len(each.passages) for each in stories)


def test_a_book_has_a_cover_every_passage_and_a_colophon(play):
    story = play("one-page", scenario=own("one-page"))
    content = export.render(story, "story", "pdf", author="Ines Vale")
    cover, *inside, colophon = pages(content)
    assert cover.startswith(letters("The Salt Road Ines Vale")) and "standin" in colophon
    for number in range(len(story.passages)):
        assert f"passage{number}the" in "".join(inside)
    document = pypdfium2.PdfDocument(content)
    assert document.get_metadata_dict()["Author"] == "Ines Vale"
    contents = [entry.get_title() for entry in document.get_toc()]
    assert contents == ["The Toll Bridge", "The High Pass", "Epilogue", "Colophon"]
    assert content == export.render(story, "story", "pdf", author="Ines Vale")


def test_an_example_of_play_has_two_columns_and_its_dice_drawn(play):
    story = play(turns=4, scenario=own("still-moment"))
    document = pypdfium2.PdfDocument(export.render(story, "teaching", "pdf"))
    page, words = document[0], document[0].get_textpage()
    lefts = (words.get_rect(at)[0] for at in range(words.count_rects()))
    assert {left > page.get_width() / 2 for left in lefts} == {False, True}
    shapes = [each for each in page.get_objects() if each.type == pypdfium2.raw.FPDF_PAGEOBJ_PATH]
    pips = [s for s in shapes if 2 < (box := s.get_bounds())[2] - box[0] < 3 > box[3] - box[1]]
    first_roll = next(beat.faces for node in story.branch for beat in node.beats if beat.faces)
    assert len(pips) >= sum(first_roll)


@pytest.mark.parametrize("style", export.STYLES)
def test_text_is_never_the_typesetters_markup(play, tmp_path, style):
    story = play("one-page", turns=1, texts=[MARKUP + " 🐉\n\n" + "w" * 300], language="?")
    story.note(Title(text=MARKUP))
    story.note(Aside(at=1, text=MARKUP))
    run(story.path, play(steps=0).path, "--style", style, "-o", tmp_path / "two.pdf")
    found = "".join(pages((tmp_path / "two.pdf").read_bytes()))
    assert found.count(letters(MARKUP)) > len(story.passages) and "w" * 300 in found


def test_letters_that_no_font_has_are_named_and_not_printed_as_boxes(play):
    assert "жил" in "".join(pages(export.render(play(steps=5, texts=["Жил"]), "story", "pdf")))
    with pytest.raises(DuetError, match=r"the letter 池.*Noto Serif CJK"):
        export.render(play(steps=5, texts=["池のほとり"]), "story", "pdf")


def test_without_the_typesetter_one_line_says_what_to_install(play, monkeypatch):
    monkeypatch.setitem(sys.modules, "typst", None)
    assert export.render(play(steps=0), "story", "epub")
    with pytest.raises(DuetError, match=r" -m pip install typst pypdf\Z"):
        run(play(steps=0).path, "--format", "pdf")
