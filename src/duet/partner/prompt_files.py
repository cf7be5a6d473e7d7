"""Where the prompts are: ours, each of which the user's own copy overrides."""

from functools import cache
from pathlib import Path

from duet.core.errors import DuetError
from duet.games.registry import GAMES
from duet.home import paths
from duet.home.textfile import read_text

DIRECTIONS = "directions"
_LARGEST = 200_000


class BrokenTemplate(DuetError):
    def __init__(self, path: Path, line: int | None, why: object) -> None:
        where = f"{path}, line {line}" if line else path
        super().__init__(
            f"The prompt {where} is broken: {str(why).rstrip('.')}. "
            "Fix it, or delete the file to use Duet's own."
        )


@cache
def _files_of(games: tuple[str, ...]) -> dict[str, Path]:
    package = Path(__file__).parents[1]
    ours = package / "prompts" if (package / "prompts").is_dir() else package.parents[1] / "prompts"
    folders = {"common": ours / "common"} | {g: GAMES[g].prompts or ours / g for g in games}
    return {
        f"{name}/{path.relative_to(folder).with_suffix('').as_posix()}": path
        for name, folder in folders.items()
        for path in (*folder.rglob("*.md"), *folder.rglob(f"{DIRECTIONS}.toml"))
    }


def bundled() -> dict[str, Path]:
    """Our files, by names such as `common/small/idea`."""
    return _files_of(tuple(GAMES))


def find(wanted: str, size: str) -> str | None:
    """The file for `FOLDER/PROMPT`. With none for its size, a model gets the one that there is."""
    folder, _, prompt = wanted.partition("/")
    names, ours = (f"{folder}/{size}/{prompt}", f"{folder}/capable/{prompt}", wanted), bundled()
    return next((name for name in names if name in ours), None)


def own_path(name: str) -> Path:
    return paths.user_prompts() / f"{name}{bundled()[name].suffix}"


def source_of(name: str) -> Path:
    return own if (own := own_path(name)).is_file() else bundled()[name]


def text_of(name: str) -> str:
    return _read(source_of(name))


def overridden() -> list[str]:
    folder = paths.user_prompts()
    return sorted(name for name in bundled() if own_path(name).is_file()) if folder.is_dir() else []


def changed() -> list[str]:
    """The user's own that differ from ours."""
    return [name for name in overridden() if text_of(name) != _read(bundled()[name])]


def unused() -> list[Path]:
    """The files in the user's folder that override nothing."""
    used = [own_path(name) for name in overridden()]
    files = (path for path in sorted(paths.user_prompts().rglob("[!.]*")) if path.is_file())
    return [path for path in files if not any(map(path.samefile, used))]


def refuse_strays() -> None:
    """A copy that is no longer read would leave its writer with only some of their changes."""
    folder, games = paths.user_prompts(), ("common", *GAMES)
    strays = [
        name.as_posix()
        for name in (path.relative_to(folder) for path in unused())
        if name.suffix == ".md" and name.parts[0] in games
    ]
    if strays:
        shown = ", ".join(strays[:5]) + (f" and {len(strays) - 5} more" if strays[5:] else "")
        cure = "Rename the folder" if strays[1:] else "Move it out of"
        raise DuetError(
            f"Duet has no prompt of that name, so it cannot use your {shown}. {cure} {folder}. "
            "To keep your changes, make them again in a fresh copy.",
            how="`duet prompts copy NAME` makes one, and `duet prompts` lists the names.",
        )


def _read(path: Path) -> str:
    # An unseen space after a tag would keep Jinja from dropping that line.
    return "\n".join(line.rstrip() for line in read_text(path, _LARGEST).split("\n"))
