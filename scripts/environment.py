"""Builds the virtual environment for scripts/play or scripts/test, with the standard library."""

import fcntl
import importlib.util
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

NO_VENV = """This Python has no venv module, which Duet needs to set itself up. To get it:
  Debian or Ubuntu:  sudo apt install python3.{minor}-venv
Then run this again."""

NO_LIBGOMP = """The built-in model needs the system library libgomp, which is missing. To get it:
  Debian or Ubuntu:  sudo apt install libgomp1
  Fedora:            sudo dnf install libgomp
Until then, Duet plays with a model on a server, or with --model none."""

NO_RUNTIME = """The built-in model's runtime has no build for this system. All else works:
Duet plays with a model on a server (see docs/models.md), or with --model none."""


def prepare(venv: Path, root: str, stamp: str, extra: str) -> None:
    if not all(map(importlib.util.find_spec, ("venv", "ensurepip"))):
        sys.exit(NO_VENV.format(minor=sys.version_info.minor))
    venv.parent.mkdir(exist_ok=True)
    ready, python = venv / "ready", venv / "bin" / "python"
    with venv.with_suffix(".lock").open("w", encoding="utf-8") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        was = ready.read_text("utf-8", "surrogateescape") if ready.exists() else ""
        if was == stamp and python.exists():
            return  # Another run built it while this one waited.
        print(
            f"Setting Duet up in {venv}. This happens once, and takes a minute or so.", flush=True
        )
        # Only an environment that was finished, and in this very place, is worth updating.
        ready.unlink(missing_ok=True)
        if not (was.startswith(f"{root}\n") and python.exists()):
            shutil.rmtree(venv, ignore_errors=True)
            run("make a virtual environment", sys.executable, "-I", "-m", "venv", str(venv))
        pip = (str(python), "-I", "-m", "pip", "--disable-pip-version-check", "--no-input")
        install((*pip, "install"), root, extra)
        runtime = subprocess.run([python, "-I", "-c", "import xllamacpp"], capture_output=True)
        if b"libgomp" in runtime.stderr:
            print(NO_LIBGOMP)
        ready.write_text(stamp, "utf-8", "surrogateescape")


def install(pip: tuple[str, ...], root: str, extra: str) -> None:
    """The runtime comes apart, and never from source: Duet can do without it."""
    project = tomllib.loads(Path(root, "pyproject.toml").read_text("utf-8"))["project"]
    wanted = project["dependencies"] + project["optional-dependencies"].get(extra, [])
    (runtime,) = (each for each in wanted if each.startswith("xllamacpp"))
    wanted.remove(runtime)
    run("install Duet's libraries", *pip, *wanted)
    no_build = "No matching distribution"
    if not run("install the model runtime", *pip, "--only-binary=:all:", runtime, unless=no_build):
        print(NO_RUNTIME)
    run("install Duet", *pip, "--no-deps", "--editable", root)


def run(purpose: str, *command: str, unless: str = "") -> bool:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    said = done.stdout.decode(errors="replace")
    # pip says the same of a package that it could not reach, but only after trying again.
    if done.returncode and not (unless and unless in said and "Retrying" not in said):
        print(*said.splitlines()[-15:], sep="\n")
        sys.exit(
            f"\nCould not {purpose}; the lines above say why. "
            "Check the network and the free space, then run this again."
        )
    return not done.returncode


if __name__ == "__main__":
    try:
        prepare(Path(sys.argv[1]), *sys.argv[2:])
    except KeyboardInterrupt:
        print("\nThe set-up was stopped. Run this again to finish it.")
        sys.exit(130)
    except OSError as error:
        sys.exit(f"Could not set Duet up: {error}. Check that its folder can be written to.")
