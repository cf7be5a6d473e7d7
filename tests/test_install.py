"""What a user installs plays a whole game away from the checkout, and light commands stay light."""

import json
import os
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from fake_server import FakeServer

ROOT = Path(__file__).parent.parent
PIP = (sys.executable, "-m", "pip", "--disable-pip-version-check", "--no-cache-dir")
OFFLINE = ("--no-index", "--no-deps", "--no-build-isolation")


def run(*command, cwd, typed=""):
    apart = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHONPATH", "GIT_"))}
    done = subprocess.run(
        command, cwd=cwd, env=apart, input=typed, capture_output=True, encoding="utf-8", timeout=240
    )
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout


def wheel(folder):
    """Built from the source archive, so that what that leaves out is missed here too."""
    run(sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", folder, cwd=ROOT)
    run(*PIP, "wheel", *OFFLINE, *folder.glob("*.tar.gz"), cwd=folder)
    return next(folder.glob("*.whl"))


def git_url(folder):
    """A repository of the files as they are now, committed or not."""
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    for name in ("src", "prompts"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    settings = ("user.name=Test", "user.email=test@example.invalid", "commit.gpgsign=false")
    git = ("git", *(word for setting in settings for word in ("-c", setting)))
    for command in (("init",), ("add", "."), ("commit", "--no-verify", "-m", "Everything")):
        run(*git, *command, cwd=folder)
    return f"git+{folder.as_uri()}"


def install(source, folder):
    """A new environment with Duet in it, that borrows this one's libraries."""
    venv.create(folder, symlinks=os.name == "posix")
    where = sysconfig.get_paths("venv", vars={"base": folder, "platbase": folder})
    scripts, packages = Path(where["scripts"]), Path(where["purelib"])
    # A path named in a .pth file is not searched for others, so the checkout stays out of reach.
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()), "utf-8")
    python = shutil.which("python", path=scripts)
    options = (*OFFLINE, "--ignore-installed", "--no-compile")
    run(python, *PIP[1:], "install", *options, source, cwd=folder)
    found = run(python, "-c", "import duet; print(duet.__file__)", cwd=folder).strip()
    assert Path(found).parent.samefile(packages / "duet")
    return shutil.which("duet", path=scripts), packages / "duet"


def files_in(folder):
    found = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path for path in found if "__pycache__" not in path.parts}


@pytest.mark.parametrize(("source", "game"), [(wheel, "still-moment"), (git_url, "one-page")])
def test_an_installed_duet_plays_a_whole_game_from_another_folder(tmp_path, source, game):
    (tmp_path / "source").mkdir()
    duet, package = install(source(tmp_path / "source"), tmp_path / "venv")
    assert files_in(ROOT / "src" / "duet") <= files_in(package)
    assert files_in(ROOT / "prompts") == files_in(package / "prompts")
    with FakeServer() as server:
        partner = ("--base-url", server.url, "--model", "fake")
        run(duet, "play", game, "--turns", "2", *partner, cwd=tmp_path, typed="\n" * 200)
    (story,) = json.loads(run(duet, "list", "--json", cwd=tmp_path))
    assert (story["game"], story["finished"]) == (game, True)
    assert "Passage" in Path(story["transcript"]).read_text("utf-8")


LOADED = """
import atexit, sys
atexit.register(lambda: print(*sys.modules))
from duet.cli.main import main
main()
"""


@pytest.mark.parametrize("command", ["--help", "list", "list --json"])
def test_light_commands_import_neither_openai_nor_the_model_runtime(tmp_path, home, command):
    (home / "stories").mkdir(parents=True)
    shutil.copy(ROOT / "tests" / "fixtures" / "format-1" / "one-page.jsonl", home / "stories")
    loaded = run(sys.executable, "-c", LOADED, *command.split(), cwd=tmp_path).splitlines()[-1]
    assert "duet.cli.main" in loaded.split()
    assert not {"openai", "xllamacpp", "gguf", "numpy", "huggingface_hub"} & set(loaded.split())
