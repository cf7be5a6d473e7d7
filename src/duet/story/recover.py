"""Copies all that is sound in a damaged or newer log into a new story."""

from dataclasses import dataclass, replace
from pathlib import Path

from duet.core.errors import DuetError, IllegalAnswer
from duet.games.registry import GAMES
from duet.home.files import write_whole
from duet.story import library, log
from duet.story.records import FORMAT, POINTERS, ROOT, Header, Record, Step, Title, misfit
from duet.story.verify import Tree


@dataclass(frozen=True, slots=True)
class Recovered:
    path: Path
    steps: int
    lines_left_out: int


def recover(path: Path) -> Recovered | None:
    """None if there is nothing wrong with the log. It is only ever read."""
    contents = log.scan(path, newer_too=True)
    header = _as_this_version(path, contents.header)
    kept = _sound_records(path, replace(contents, header=header))
    left_out = len(contents.unreadable) + len(contents.records) - len(kept)
    if header == contents.header and kept == [r for _, r in contents.records] and not left_out:
        return None
    titles = (record.text for record in reversed(kept) if isinstance(record, Title))
    title = Title(text=f"{next(titles, header.title)} (recovered)")
    writer = log.Log(library.new_path(title.text))
    try:
        write_whole(writer.path, b"".join(map(log.encode, (header, *kept, title))))
    finally:
        writer.close()
    return Recovered(writer.path, sum(isinstance(record, Step) for record in kept), left_out)


def _as_this_version(path: Path, header: Header) -> Header:
    if header.game not in GAMES:
        raise DuetError(
            f"{path} is a story of {header.game[:40]!r}, a game that this Duet does not have. "
            "Update Duet to open it."
        )
    rules = min(header.rules, GAMES[header.game].rules_version)
    return header.model_copy(update={"duet": min(header.duet, FORMAT), "rules": rules})


def _sound_records(path: Path, contents: log.Contents) -> list[Record]:
    """A lost step takes only what follows from it: other branches, edits and veils are kept."""
    tree, new_id = Tree(path, contents), {ROOT: ROOT}
    kept: list[Record] = []
    for _, record in contents.records:
        pointers = {name: getattr(record, name) for name in POINTERS if hasattr(record, name)}
        if not all(old in new_id for old in pointers.values()):
            continue
        moved = record.model_copy(update={name: new_id[old] for name, old in pointers.items()})
        if isinstance(moved, Step):
            if moved.id in new_id:
                continue
            try:
                step = tree.grow(moved.model_copy(update={"id": len(new_id)})).step
            except IllegalAnswer:
                continue
            new_id[moved.id] = step.id
            kept.append(step)
        elif not misfit(moved, tree.nodes):
            kept.append(moved)
    return kept
