"""`duet prompts`, and the check of the user's templates before play."""

import codecs

import pytest
from fake_server import FakeServer
from partner.playing import GAMES, Scripted, play, say, text_of
from typer.testing import CliRunner

from duet.cli.main import app
from duet.core.errors import UsageError
from duet.partner import templates
from duet.partner.preview import check_templates, preview
from duet.partner.templates import BrokenTemplate

BROKEN = [
    ("still-moment/reply", "{% if said %}", "end of template"),
    ("still-moment/reply", "{{ sayd }}", "sayd"),
    ("still-moment/exit", "{{ actor.nmae }}", "nmae"),
    ("still-moment/turn", "{{ ask | loudly }}", "loudly"),
    ("still-moment/epilogue", "{% if small %}{{ 1 / 0 }}{% endif %}", "zero"),
    ("one-page/epilogue", "{% if not small %}{{ hero }}{% endif %}", "hero"),
    ("one-page/outcome", "{% if band == 'harm' %}{{ wound }}{% endif %}", "wound"),
    ("common/standing", "{% if summary %}{{ sumary }}{% endif %}", "sumary"),
    ("common/standing", "{% if language %}{{ tongue }}{% endif %}", "tongue"),
    ("common/invalid", "{{ falt }}", "falt"),
    ("common/ooc", "{{ setting.__class__.__mro__ }}", "unsafe"),
    ("common/notes", "{{ facts.append('x') }}", "unsafe"),
    ("common/retell", "{% include '../../keys' %}", "no prompt"),
    ("still-moment/scene", "{% set words = 'many' %}", "`words` must be a whole number"),
    ("common/summary", "{% set temperature = 11 %}", "`temperature`"),
    ("still-moment/scene", "{% set shape = 'The' %}", "`shape` must be a list"),
    ("one-page/call", "{% set menu = ['fight'] %}", "`menu` must be"),
    ("one-page/call", "{% set menu = {'a': {'attribute': 'luck'}} %}", "luck"),
    ("one-page/call", "{% set menu = {'a': {'atribute': 'social'}} %}", "atribute"),
    ("one-page/call", "{% set examples = ['I stab it.'] %}", "`examples`"),
    ("one-page/setup", "{% set blanks = ['Goal:'] %}", "`blanks` does not fit"),
    ("one-page/harm", "{% set most_words = 0 %}", "`most_words`"),
]


@pytest.fixture(autouse=True)
def own_folder(own_prompt):
    """Gives each test a prompts folder of its own."""


def duet(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize(("name", "line", "why"), BROKEN)
def test_a_broken_template_is_named_with_its_line(own_prompt, name, line, why):
    path = own_prompt(name, f"Go on.\n\n{line}")
    with pytest.raises(BrokenTemplate, match=why) as caught:
        check_templates()
    assert f"{path}, line 3" in str(caught.value)


@pytest.mark.parametrize(
    ("text", "why"),
    [("", "no text"), ("word " * 9000, "half"), ("{% include 'one-page/scene' %}", "recursion")],
    ids=["empty", "long", "endless"],
)
def test_a_template_that_could_not_be_sent_is_named(own_prompt, text, why):
    own_prompt("one-page/scene", text)
    with pytest.raises(BrokenTemplate, match=why):
        check_templates()


def test_our_templates_pass_the_check_and_each_can_be_shown(own_prompt, home):
    for name in templates.names():
        own_prompt(name, f"<{name}>\n{templates.text_of(name)}")
    check_templates()
    for name in templates.names():
        try:
            request = preview(name)
        except UsageError:
            request = preview(name, small=True)
        # What is only imported lends what it defines, and none of its text.
        imported = any(f'import "{name}"' in templates.text_of(each) for each in templates.names())
        assert f"<{name}>" in text_of(request) or imported or "{% macro" in templates.text_of(name)
    assert [path.name for path in home.iterdir()] == ["prompts"]


def test_with_no_changed_template_nothing_is_rendered(monkeypatch):
    rendered = []
    monkeypatch.setattr(templates, "render", lambda *given: rendered.append(given))
    check_templates()
    duet("prompts", "copy")
    check_templates()
    assert not rendered


def test_a_mended_template_is_used_without_a_restart(own_prompt):
    own_prompt("still-moment/reply", "{{ sayd }}")
    with pytest.raises(BrokenTemplate):
        check_templates()
    own_prompt("still-moment/reply", "ZMENDED")
    check_templates()
    assert "ZMENDED" in text_of(preview("still-moment/reply"))


def test_generate_names_a_broken_template_before_any_call(own_prompt, tmp_path):
    own_prompt("still-moment/epilogue", "{{ sayd }}")
    with FakeServer() as server, pytest.raises(BrokenTemplate):
        duet("generate", "--out", tmp_path / "out", "--base-url", server.url, "--model", "fake")
    assert not server.requests and not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode(),
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("cp1252"),
        lambda text: text.replace("\n", " \t\n").encode(),
    ],
    ids=["plain", "bom-crlf", "utf-16", "cp1252", "trailing-spaces"],
)
def test_the_user_s_template_overrides_ours_in_play(sit, own_prompt, saved):
    own_prompt(
        "still-moment/reply",
        saved(
            "{% set words = 10 %}\nRéponds\n{% if said %}\nà {{ said }}\n{% endif %}\n{{ said }}"
        ),
    )
    model = Scripted()
    session = sit("still-moment", model)
    say(session, "Salut.")
    session.advance()
    last = model.requests[-1].messages[-1].content
    assert "Réponds\nà " in last and last.count("Salut.") == 2 and "\r" not in last


def test_copy_never_overwrites_and_the_list_marks_what_is_yours(own_prompt, home):
    mine = own_prompt("one-page/harm", "Name it.")
    stray = own_prompt("one-page/scene.txt", "Lost.")
    duet("prompts", "copy", "Reply.md")
    assert templates.overridden() == ["one-page/harm", "still-moment/reply"]

    listing = duet("prompts").stdout
    marked = [line.split(maxsplit=1) for line in listing.split("\n") if "yours" in line]
    assert marked == [["one-page/harm", "yours"], ["still-moment/reply", "yours, unchanged"]]
    assert all(name in listing for name in templates.names()) and str(stray) in listing

    assert str(mine) in duet("prompts", "copy").stdout
    assert mine.read_text("utf-8") == "Name it." and templates.overridden() == templates.names()


@pytest.mark.parametrize(
    ("command", "why"),
    [("copy ../keys", "no prompt"), ("show nothing", "no prompt"), ("show scene", "Which one")],
)
def test_a_wrong_name_is_refused(command, why):
    with pytest.raises(UsageError, match=why):
        duet("prompts", *command.split())


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("small", [False, True])
def test_show_gives_exactly_what_the_story_sends_next(sit, game, small):
    model = Scripted(context=4096 if small else 16_000, small=small)
    session = sit(game, model)
    say(session, "I hold up the ZLANTERN.")
    name, saved = f"{game}/{session.story.head.need.kind}", session.story.path.read_bytes()
    shown = duet(
        "prompts", "show", name, "--story", session.story.name, *["--small"] * small
    ).stdout
    assert session.story.path.read_bytes() == saved

    calls = len(model.requests)
    session.advance()
    sent = model.requests[calls]
    assert shown.startswith("".join(f"--- {m.role}\n{m.content}\n\n" for m in sent.messages))
    assert "ZLANTERN" in shown and (sent.grammar or "").strip() in shown


def test_show_works_on_a_finished_story_and_refuses_another_game_s_prompt(sit):
    session = sit("still-moment", Scripted(), scenario="lighthouse", turns=2)
    play(session)
    for name in ("still-moment/epilogue", "still-moment/scene", "common/summary"):
        assert session.story.header.scenario.premise in text_of(preview(name, session.story.path))
    with pytest.raises(UsageError, match="not of one-page"):
        preview("one-page/harm", session.story.path)
