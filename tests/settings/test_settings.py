import os

import pytest
from typer.testing import CliRunner

from duet.cli.main import app
from duet.core.errors import DuetError, UsageError
from duet.home import keys, settings
from duet.home.textfile import read_text

SAMPLE = '# Mine\nlanguage = "Français" # at home\ncontext =\xa08192\nkeep_out = ["spiders"]\n'
SECRET = "sk-very-secret-0123456789"


def config(*arguments, typed=None):
    return CliRunner().invoke(app, ["config", *arguments], input=typed, catch_exceptions=False)


def save(text, encoding="utf-8"):
    settings.path().parent.mkdir(exist_ok=True)
    settings.path().write_bytes(text.encode(encoding))


def test_settings_are_written_read_and_removed_and_comments_stay():
    save(SAMPLE)
    config("set", "keep-out", "spiders, deep water")
    config("set", "base_url", "localhost:8080")
    config("set", "budget", "$0.50")
    config("unset", "context")
    assert settings.load() == settings.Settings(
        base_url="http://localhost:8080/v1",
        budget=0.5,
        language="Français",
        keep_out=("spiders", "deep water"),
    )
    assert config("get", "keep_out").stdout == "spiders, deep water\n"
    assert 'language = "Français"' in config().stdout
    assert "# at home" in settings.path().read_text(encoding="utf-8")


@pytest.mark.parametrize(("name", "usual"), [("prepared_replies", True), ("ask_everything", False)])
def test_a_switch_is_shown_set_and_put_back(name, usual):
    word, other = ("true", "false") if usual else ("false", "true")
    assert f"{name} = {word}" in config().stdout
    config("set", name, "Off" if usual else "yes")
    assert settings.get(name) is not usual and config("get", name).stdout == f"{other}\n"
    assert settings.path().read_text("utf-8") == f"{name} = {other}\n"
    with pytest.raises(UsageError, match="true or false"):
        config("set", name, "sometimes")
    config("unset", name)
    assert settings.get(name) is usual


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_any_editor_s_file_reads_the_same(encoding, line_end):
    save(SAMPLE.replace("\n", line_end), encoding)
    assert settings.load() == settings.Settings(
        context=8192, language="Français", keep_out=("spiders",)
    )


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("model = local", "line 1"),
        ('modle = "local"', "Did you mean model"),
        ("context = 12", "1024 or more"),
        ("context = true", "whole number"),
        ("budget = nan", "dollars"),
        ("keep_out = [1]", "list of phrases"),
        ('model = "a"\nModel = "b"', "set twice"),
        (f'api_key = "{SECRET}"', "duet config key"),
        ("\0\1\2", "not text"),
        ("#" * 300_000, "larger than"),
        ("keep_out = " + "[" * 5000 + "]" * 5000, "line 1 is nested too deeply"),
        ("\nmodel = " + "{a=" * 5000, "line 2 is nested too deeply"),
        ("a." * 50_000 + "a = 1", "nested too deeply"),
        ("context = " + "9" * 5000, "cannot be read"),
        ("temperature = 7", "from 0 to 2"),
        ("top_p = true", "from 0 to 1"),
        ("top_k = 0.5", "whole number"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_file_is_named_with_its_fault(text, hint):
    save(text)
    with pytest.raises(DuetError, match=hint) as failure:
        settings.load()
    assert "settings.toml" in str(failure.value) and SECRET not in str(failure.value)


@pytest.mark.parametrize(
    "arguments",
    [("context", "lots"), ("colour", "red"), ("base_url", f"https://me:{SECRET}@a.invalid")],
)
def test_a_bad_value_changes_nothing(arguments):
    save(SAMPLE)
    with pytest.raises(UsageError):
        config("set", *arguments)
    assert settings.path().read_bytes() == SAMPLE.encode()


def test_samplers_are_read_as_people_type_them():
    save('Temperature = 1\nrepetition-penalty = "1,15"\nlanguage = "[[[" # ' + "[" * 30)
    config("set", "top_k", "40")
    config("set", "presence_penalty", "-0.5")
    config("set", "min_p", "0")
    wanted = {"temperature": 1, "repeat_penalty": 1.15, "top_k": 40, "presence_penalty": -0.5}
    assert settings.load().samplers == wanted | {"min_p": 0}


def test_a_deeply_nested_file_is_refused_by_every_command():
    save("keep_out = " + "[" * 5000)
    keys.path().write_bytes(settings.path().read_bytes())
    for arguments in ("set", "model", "local"), ("unset", "model"), ("key", "openai", "--remove"):
        with pytest.raises(DuetError, match=r"\.toml"):
            config(*arguments)


def test_a_misspelt_setting_can_be_removed():
    save('modle = "local"\n')
    config("unset", "modle")
    assert settings.load() == settings.Settings()


def test_a_key_is_kept_and_never_shown(monkeypatch):
    shown = config("key", "openai", typed=f" {SECRET}\r\n").output + config().output
    assert "openai" in shown and SECRET not in shown
    assert keys.find("openai", "OPENAI_API_KEY") == SECRET
    monkeypatch.setenv("OPENAI_API_KEY", "from-the-environment")
    assert keys.find("openai", "OPENAI_API_KEY") == "from-the-environment"
    config("key", "openai", "--remove")
    assert keys.stored() == {}


def test_a_key_typed_in_the_provider_s_place_is_not_repeated():
    with pytest.raises(UsageError) as failure:
        config("key", SECRET)
    assert SECRET not in str(failure.value)


@pytest.mark.skipif(os.name != "posix", reason="Windows has no mode bits")
def test_only_the_user_may_be_able_to_read_keys():
    keys.store("openai", SECRET)
    assert keys.path().stat().st_mode & 0o777 == 0o600
    keys.path().chmod(0o644)
    with pytest.raises(DuetError, match="chmod 600"):
        keys.find("openai", "OPENAI_API_KEY")


def test_what_is_not_a_text_file_is_refused(tmp_path):
    damaged = tmp_path / "damaged"
    damaged.write_bytes("é à ü".encode() + b"\xff")
    for path, hint in ((tmp_path, "a folder"), (tmp_path / "no", "no file"), (damaged, "UTF-8")):
        with pytest.raises(DuetError, match=hint):
            read_text(path, 100)
