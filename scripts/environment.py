"""Builds the virtual environment for scripts/play or scripts/test, with the standard library."""

import fcntl
import importlib.util
import shutil
import subprocess
import sys
from pathlib import Path

NO_VENV = """This Python has no venv module, which Duet needs to set itself up. To get it:
  Debian or Ubuntu:  sudo apt install python3.{minor}-venv
Then run this again."""

NO_LIBGOMP = """The built-in model needs the system library libgomp, which is missing. To get it:
  Debian or Ubuntu:  sudo apt install libgomp1
  Fedora:            sudo dnf install libgomp
Until then, Duet plays with a model on a server, or with --model none."""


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
        wanted = f".[{extra}]" if extra else "."
        run("install Duet's libraries", *pip, "install", "--editable", wanted, cwd=root)
        runtime = subprocess.run([python, "-I", "-c", "import xllamacpp"], capture_output=True)
        if b"libgomp" in runtime.stderr:
            print(NO_LIBGOMP)
        ready.write_text(stamp, "utf-8", "surrogateescape")


def run(purpose: str, *command: str, cwd: str | None = None) -> None:
    done = subprocess.run(command, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if done.returncode:
        print(*done.stdout.decode(errors="replace").splitlines()[-15:], sep="\n")
        sys.exit(
            f"\nCould not {purpose}; the lines above say why. "
            "Check the network and the free space, then run this again."
        )


if __name__ == "__main__":
    try:
        prepare(Path(sys.argv[1]), *sys.argv[2:])
    except KeyboardInterrupt:
        print("\nThe set-up was stopped. Run this again to finish it.")
        sys.exit(130)
    except OSError as error:
        sys.exit(f"Could not set Duet up: {error}. Check that its folder can be written to.")
