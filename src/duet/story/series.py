"""Stories that follow one another. A sequel knows the one before by its id, whatever its name."""

from collections.abc import Sequence

from duet.core.errors import DuetError
from duet.story import library
from duet.story.index import Entry
from duet.story.story import Story


def whole(story: Story) -> list[Story]:
    """The story with all that it follows, in order."""
    if not story.header.follows:
        return [story]
    known, stories = [*library.entries(story.path.parent), *library.entries()], []
    for evening in story.header.follows.evenings:
        if not (entry := _find(known, evening.id, evening.name)):
            raise DuetError(
                f"“{story.title}” follows “{evening.title}”, which is not among your stories. "
                "Bring that one back first.",
                how="`duet list --removed` shows the stories that were put aside.",
            )
        stories.append(Story.read(entry.log))
    return [*stories, story]


def after(story: Story) -> list[Entry]:
    """Every story that follows this one, directly or not."""
    known, ids, found = library.entries(story.path.parent), {story.header.identity}, []
    for entry in sorted(known, key=lambda entry: entry.evening):
        if entry.follows_id in ids:
            ids.add(entry.identity)
            found.append(entry)
    return found


def follows(entry: Entry, among: Sequence[Entry]) -> str:
    """The name of the story before, as it is now or as it last was."""
    before = _find(among, entry.follows_id, entry.follows_name)
    return before.name if before else entry.follows_name


def grouped(entries: Sequence[Entry]) -> list[list[Entry]]:
    """Each series in the order of its evenings, at the place of the first that is given."""
    groups: dict[object, list[Entry]] = {}
    begun = {entry.series for entry in entries if entry.series}
    for entry in entries:
        key = entry.series or (entry.identity if entry.identity in begun else entry.log)
        groups.setdefault(key, []).append(entry)
    return [sorted(group, key=lambda e: (e.evening, e.last_played)) for group in groups.values()]


def _find(among: Sequence[Entry], identity: str, name: str) -> Entry | None:
    """A copy has the id of its original, so the name decides between them."""
    found = [entry for entry in among if identity and entry.identity == identity]
    return max(found, key=lambda entry: entry.name == name, default=None)
