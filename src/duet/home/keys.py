"""API keys: from the environment, or from a file that only the user can read."""

import os
from pathlib import Path

from duet.core.errors import DuetError
from duet.home import paths
from duet.home.files import write_whole
from duet.home.flat_toml import flat_table
from duet.home.textfile import read_text


def path() -> Path:
    return paths.home() / "keys.toml"


def find(owner: str, variable: str, kept_first: bool = False) -> str | None:
    """The key of `owner`, which is a provider's name or a server's address."""
    given = os.environ.get(variable, "").strip()
    if given and not (kept_first and owner in stored()):
        return checked(given, variable)
    key = stored().get(owner)
    if key and os.name == "posix" and path().stat().st_mode & 0o077:
        raise DuetError(
            f"Other users can read {path()}. Keep the key again, and only you can.",
            how=f"Or run: chmod 600 '{path()}'",
        )
    return checked(key, f"The key in {path()}") if key else None


def has(owner: str, variable: str) -> bool:
    try:
        return bool(find(owner, variable))
    except DuetError:  # Whoever uses it is told why.
        return False


def checked(key: str, source: str) -> str:
    """An HTTP library quotes a header that it refuses, so it must never see a bad key."""
    key = key.strip().strip("\"'")
    if not key or not all("!" <= letter <= "~" for letter in key):
        raise DuetError(f"{source} is empty, or holds a character that no key has. Copy it again.")
    return key


def stored() -> dict[str, str]:
    if not path().exists():
        return {}
    try:
        table = flat_table(read_text(path(), 100_000))
    except ValueError:  # Its message may quote the file.
        raise DuetError(
            f"{path()} is not valid TOML. Delete it, then keep your keys again.",
            how="Run `duet config key PROVIDER`.",
        ) from None
    return {owner: key for owner, key in table.items() if isinstance(key, str)}


def store(owner: str, key: str | None) -> None:
    """Keep a key, or forget it with None."""
    table = {name: old for name, old in stored().items() if name != owner}
    _write(table if key is None else table | {owner: checked(key, "That key")})


def store_none_needed(owner: str) -> None:
    """The player chose this address and gave it no key, so it must get no other server's."""
    _write(stored() | {owner: ""})


def _write(table: dict[str, str]) -> None:
    import tomlkit

    write_whole(path(), tomlkit.dumps(table).encode(), mode=0o600)
