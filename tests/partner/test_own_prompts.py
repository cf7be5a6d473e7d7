"""`duet prompts`, and the check of the user's templates before play."""

import codecs

import pytest
from fake_server import FakeServer
from partner.playing import GAMES, Scripted, play, say, text_of
from typer.testing import CliRunner

from duet.cli.main import app
from duet.core.errors import DuetError, UsageError
from duet.partner import prompt_files, templates
from duet.partner.preview import check_templates, preview
from duet.partner.prompt_files import BrokenTemplate

BROKEN = [
    ("still-moment/capable/reply", "{% if said %}", "end of template"),
    ("still-moment/capable/reply", "{{ sayd }}", "sayd"),
    ("still-moment/small/exit", "{{ actor.nmae }}", "nmae"),
    ("still-moment/capable/turn", "{{ ask | loudly }}", "loudly"),
    ("still-moment/small/epilogue", "{{ 1 / 0 }}", "zero"),
    ("still-moment/small/voice", "{{ whom }}", "whom"),
    ("one-page/capable/epilogue", "{{ hero }}", "hero"),
    ("common/standing", "{% if summary %}{{ sumary }}{% endif %}", "sumary"),
    ("common/standing", "{% if language %}{{ tongue }}{% endif %}", "tongue"),
    ("common/invalid", "{{ falt }}", "falt"),
    ("common/small/ooc", "{{ scenario.__class__.__mro__ }}", "unsafe"),
    ("common/notes", "{{ facts.append('x') }}", "unsafe"),
    ("common/retell", "{% include '../../keys' %}", "no prompt"),
    ("common/summary", "{% set temperature = 1 %}", "is set in directions.toml"),
]
MISDIRECTED = [
    ("[scene]\nwords = 'many'", "`words` must be a whole number"),
    ("[scene]\nwrods = 9", "`wrods` is not a direction"),
    ("[scean]\nwords = 9", "scean"),
    ("[scene]\nlike = 'scene'", "`like`"),
    ("[call]\nmenu = {a = {attribute = 'luck'}}", "luck"),
    ("[call]\nmenu = {a = {atribute = 'social'}}", "atribute"),
    ("[call]\nexamples = ['I stab it.']", "`examples`"),
    ("[setup]\nlines = ['Goal:']", "`lines` does not fit"),
    ("[setup", "Expected"),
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


@pytest.mark.parametrize(("table", "why"), MISDIRECTED)
def test_a_bad_direction_is_named_with_its_line(own_prompt, table, why):
    path = own_prompt("one-page/small/directions", f"# Mine.\n\n{table}\n")
    with pytest.raises(BrokenTemplate, match=why) as caught:
        check_templates()
    assert str(path) in str(caught.value) and "line 3" in str(caught.value)


def test_a_table_of_directions_takes_the_place_of_ours_and_leaves_the_rest(own_prompt):
    own_prompt("still-moment/small/directions", "[reply]\nrole = 'ZBE {{ character.name }}'")
    request = preview("still-moment/small/reply", small=True)
    assert "ZBE " in request.messages[0].content and len(request.messages) == 2
    assert "Cue:" in preview("still-moment/small/scene", small=True).messages[1].content


def test_a_copy_that_is_no_longer_read_is_named_before_play(own_prompt, home):
    own_prompt("still-moment/reply", "{% if small %}Be brief.{% endif %}")
    with pytest.raises(DuetError, match=r"still-moment/reply\.md\. Move it out of"):
        duet("play", "--model", "local/tiny")
    assert not (home / "stories").exists()


def test_a_prompt_with_no_place_for_the_scenario_s_notes_is_sent_them_at_its_end(sit, own_prompt):
    own_prompt("still-moment/capable/scene", "ZMINE")
    model = Scripted()
    play(sit("still-moment", model, scenario="pond", people=0, turns=2))
    assert "Tell this" in model.narrations[0].messages[-1].content.partition("ZMINE")[2]


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("", "no text"),
        ("word " * 9000, "half"),
        ("{% include 'one-page/capable/scene' %}", "recursion"),
    ],
    ids=["empty", "long", "endless"],
)
def test_a_template_that_could_not_be_sent_is_named(own_prompt, text, why):
    own_prompt("one-page/capable/scene", text)
    with pytest.raises(BrokenTemplate, match=why):
        check_templates()


def test_our_templates_pass_the_check_and_each_can_be_shown(own_prompt, home):
    names = [name for name, path in prompt_files.bundled().items() if path.suffix == ".md"]
    for name in names:
        own_prompt(name, f"<{name}>\n{prompt_files.text_of(name)}")
    check_templates()
    shown = ""
    for name in reversed(names):
        if f"<{name}>" not in shown:
            shown += text_of(preview(name, small="/small/" in name))
        assert f"<{name}>" in shown
    assert [path.name for path in home.iterdir()] == ["prompts"]


def test_with_no_changed_template_nothing_is_rendered(monkeypatch):
    rendered = []
    monkeypatch.setattr(templates, "render", lambda *given: rendered.append(given))
    check_templates()
    duet("prompts", "copy")
    check_templates()
    assert not rendered


def test_a_mended_template_is_used_without_a_restart(own_prompt):
    own_prompt("still-moment/capable/reply", "{{ sayd }}")
    with pytest.raises(BrokenTemplate):
        check_templates()
    own_prompt("still-moment/capable/reply", "ZMENDED")
    check_templates()
    assert "ZMENDED" in text_of(preview("still-moment/capable/reply"))


def test_generate_names_a_broken_template_before_any_call(own_prompt, tmp_path):
    own_prompt("still-moment/capable/epilogue", "{{ sayd }}")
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
        "still-moment/capable/reply",
        saved("Réponds\n{% if said %}\nà {{ said }}\n{% endif %}\n{{ said }}"),
    )
    model = Scripted()
    session = sit("still-moment", model)
    say(session, "Salut.")
    session.advance()
    last = model.requests[-1].messages[-1].content
    assert "Réponds\nà " in last and last.count("Salut.") == 2 and "\r" not in last


def test_copy_never_overwrites_and_the_list_marks_what_is_yours(own_prompt, home):
    mine = own_prompt("one-page/small/talk", "Name it.")
    stray = mine.with_name("scene.txt")
    stray.write_text("Lost.")
    duet("prompts", "copy", "capable/Reply.md")
    assert prompt_files.overridden() == ["one-page/small/talk", "still-moment/capable/reply"]

    listing = duet("prompts").stdout
    marked = [line.split(maxsplit=1) for line in listing.split("\n") if "yours" in line]
    assert marked == [
        ["one-page/small/talk", "yours"],
        ["still-moment/capable/reply", "yours, unchanged"],
    ]
    assert all(name in listing for name in prompt_files.bundled()) and str(stray) in listing

    assert str(mine) in duet("prompts", "copy").stdout
    assert mine.read_text("utf-8") == "Name it." and prompt_files.overridden() == sorted(
        prompt_files.bundled()
    )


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
    for name in ("still-moment/capable/epilogue", "still-moment/capable/scene", "common/summary"):
        assert session.story.header.scenario.premise in text_of(preview(name, session.story.path))
    with pytest.raises(UsageError, match="not of one-page"):
        preview("one-page/capable/talk", session.story.path)
