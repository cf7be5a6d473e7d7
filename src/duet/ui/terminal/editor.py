"""Changing text in the player's own editor."""

import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from duet.core.errors import IllegalAnswer
from duet.home.textfile import read_text

_LARGEST_FILE = 1_000_000


def edited(program: str, text: str) -> str:
    try:
        with tempfile.TemporaryDirectory(prefix="duet-") as folder:
            path = Path(folder) / "passage.txt"
            path.write_text(f"{text}\n", encoding="utf-8")
            words = [word.strip('"') for word in shlex.split(program, posix=os.name != "nt")]
            # Windows does not find `code`, which is code.cmd, by itself.
            words[:1] = [shutil.which(word) or word for word in words[:1]]
            if subprocess.run([*words, str(path)], check=False).returncode:
                raise IllegalAnswer("The editor ended with an error, so nothing was changed.")
            return read_text(path, _LARGEST_FILE)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise IllegalAnswer(
            f"Could not edit with {program}: {cause}. Check VISUAL and EDITOR, or give the "
            "new words after the command."
        ) from error
