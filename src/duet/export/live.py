"""The `full` Markdown transcript, kept current during play by appending to it."""

import os
from hashlib import sha256
from itertools import count
from pathlib import Path

from duet.export import markdown, styles
from duet.home.files import APPEND, DiskError, Receipt, append_whole
from duet.story.log import stamp
from duet.story.story import Story

_PAGE = 4096


def transcripts(log_path: Path) -> list[Path]:
    """The transcripts that a story has had, oldest first. Only the last is kept current."""
    paths = [log_path.with_suffix(".md")]
    while (later := _numbered(log_path, len(paths) + 1)).exists():
        paths.append(later)
    return paths


def current_path(log_path: Path) -> Path:
    return transcripts(log_path)[-1]


def _numbered(log_path: Path, number: int) -> Path:
    return log_path.with_name(f"{log_path.stem}.{number}.md")


class LiveTranscript:
    def __init__(self, story: Story) -> None:
        self._story = story
        self.path = current_path(story.path)
        self._receipt = Receipt(self.path)
        self._record = styles.Record(story)
        self._hash = sha256()
        self._revision: int | None = None
        """The story's revision that the file holds. None calls for a rewrite."""
        self._stamp = (0, 0, 0)

    def update(self) -> str | None:
        """Call after every step. Returns a sentence for the player if the file had to change.

        After a DiskError the story itself is still saved, and the next call catches up.
        """
        revision, self._revision = self._revision, None
        notice = None
        try:
            if revision != self._story.revision or not self._append():
                notice = self._rewrite()
        except OSError as error:
            raise DiskError(self.path, error) from error
        self._revision = self._story.revision
        return notice

    def _append(self) -> bool:
        """False if the file is no longer as it was left."""
        new = markdown.body(self._record.new_parts())
        if not new:
            return True
        try:
            descriptor = os.open(self.path, APPEND)
        except (FileNotFoundError, PermissionError):
            return False
        try:
            if stamp(os.fstat(descriptor)) != self._stamp:
                return False
            before = self._hash.hexdigest()
            self._hash.update(new)
            self._receipt.expect(before, self._hash.hexdigest())
            append_whole(descriptor, new, self._stamp[0])
            self._stamp = stamp(os.fstat(descriptor))
        finally:
            os.close(descriptor)
        return True

    def _rewrite(self) -> str | None:
        self._record = styles.Record(self._story)
        whole = markdown.head(self._story, "full")
        whole += markdown.body(self._record.new_parts())
        notice = None
        if not self._may_replace(whole):
            edited = self.path
            names = (_numbered(self._story.path, number) for number in count(2))
            self.path = next(name for name in names if not os.path.lexists(name))
            self._receipt = Receipt(self.path)
            notice = (
                f"{edited.name} was changed outside Duet, so it is left as it is. "
                f"The transcript goes on in {self.path}"
            )
        if not (self._receipt.is_ours() and self.path.exists() and self.path.read_bytes() == whole):
            self._receipt.write(whole)
        self._hash, self._stamp = sha256(whole), stamp(self.path.stat())
        return notice

    def _may_replace(self, whole: bytes) -> bool:
        if self._receipt.is_ours():
            return True
        if not self.path.is_file():
            return False
        found = self.path.read_bytes()
        # A kill can cut a long append short, but only between two pages of the file.
        return found == whole or (len(found) % _PAGE == 0 and whole.startswith(found))
