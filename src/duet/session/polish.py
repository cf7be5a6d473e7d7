"""`--polish`: a story retold in one voice, chapter by chapter. The log is only read."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from itertools import groupby
from pathlib import Path
from threading import Event

from duet.core import quotations
from duet.core.errors import UsageError
from duet.core.text import counted, listed
from duet.export.book import Tale
from duet.export.front_matter import in_words, model_name
from duet.export.parts import Chapter, Narration, Part, Pause
from duet.home import settings
from duet.home.files import write_whole
from duet.llm import tokens
from duet.llm.types import Model, Refusal, Usage, Watcher
from duet.partner import retelling, safety
from duet.partner.judge import Judge
from duet.partner.retelling import Brief, Source
from duet.session.models import ModelOptions
from duet.story import library
from duet.story.records import EVERY_SEAT
from duet.story.story import Story

LEAST_BILLIONS = 4
LEAST_CONTEXT = 4096
_MOST_TOKENS = 1200
"""In the passages of one call. A model that is given more begins to summarise."""
_TRIES = 2
_LEAD_IN = 400
_SIZE = re.compile(r"(?<![a-z0-9.])(\d+(?:\.\d+)?)([bm])(?![a-z0-9])", re.IGNORECASE)


def choose_model(options: ModelOptions, story: Story) -> Model:
    """The one that is named; else the story's own, if it will do; else the usual one."""
    for kept in (story.notes.models, None):
        model = options.choose(kept).get(EVERY_SEAT)
        if model and not _is_small(model):
            return model
    why = "A retelling needs a model"
    if model:
        why = f"The model ({model.description}) is too small to retell a story and keep it whole"
    raise UsageError(
        f"{why}. Give --model one of {LEAST_BILLIONS}B parameters or more, or leave out --polish."
    )


def _is_small(model: Model) -> bool:
    """A server does not tell a model's size, but its name often does, as in qwen3:0.6b."""
    found = _SIZE.findall(model_name(model.name))
    # A name such as 1m is a context's length.
    sizes = [
        float(n) / (1000 if unit in "mM" else 1) for n, unit in found if n + unit.lower() != "1m"
    ]
    return not model.abilities.long_instructions or max(sizes, default=99) < LEAST_BILLIONS


@dataclass(slots=True)
class Polisher:
    model: Model
    watcher: Watcher
    cancel: Event = field(default_factory=Event)
    spent: Usage = field(default_factory=Usage)
    notices: list[str] = field(default_factory=list)

    def retell(self, story: Story, tale: Tale) -> Tale:
        if (context := self.model.context()) < LEAST_CONTEXT:
            raise UsageError(
                f"A retelling needs a context of {LEAST_CONTEXT:,} tokens, and this model has "
                f"{context:,}. Give a larger --context, if its server allows one."
            )
        keep_out = (*settings.load().keep_out, *story.notes.limits)
        cast = story.game.cast(story.head.state)
        limits = safety.limits(story)
        judge = Judge(self.model, self.watcher, self.cancel, self._spend)
        has_child = safety.has_child(story, judge, story.head.state)

        def passes(text: str) -> bool:
            return not has_child or safety.is_fit(judge, text)

        brief = Brief(tale.title, cast, story.header.language, limits, keep_out)
        pieces = list(_pieces(tale.parts, min(_MOST_TOKENS, context // 5)))
        count = sum(isinstance(piece, list) for piece in pieces)
        parts: list[Part] = []
        shelf = library.retellings() / library.key_of(story.header)
        chapter, before, done, as_played = tale.title, "", 0, list[str]()
        for piece in pieces:
            if not isinstance(piece, list):
                chapter = piece.text if isinstance(piece, Chapter) else chapter
                parts.append(piece)
                continue
            self.watcher.status(f"Retelling “{chapter}”, part {done + 1} of {count}", done / count)
            told = self._faithful(
                brief, [p for p in piece if isinstance(p, Narration)], before, shelf, passes
            )
            parts += [Narration(told)] if told else piece
            as_played += [] if told else [f"“{chapter}”"]
            before, done = told[-_LEAD_IN:], done + 1
        self.watcher.status("")
        if as_played:
            self.notices.append(
                f"In {listed(dict.fromkeys(as_played))}, {counted(len(as_played), 'part')} could "
                "not be retold faithfully, and the words that were played stand there."
            )
        if len(as_played) == count:
            return tale
        name = in_words(model_name(self.model.name))
        said = (
            f"This is a retelling by the language model {name}, from the story as it was played.",
            *self.notices[-1:] * bool(as_played),
            *(line.replace("its text comes", "the original came") for line in tale.colophon),
        )
        matter = replace(tale.matter, models=(*tale.matter.models, name))
        return replace(tale, parts=tuple(parts), colophon=said, matter=matter, retold_by=name)

    def _faithful(
        self,
        brief: Brief,
        told: Sequence[Narration],
        before: str,
        shelf: Path,
        passes: Callable[[str], bool],
    ) -> str:
        """Empty if the model gave no retelling that keeps to the passages."""
        passages = [Source(p.voice, p.text, tuple(quotations.spoken(p.text))) for p in told]
        request = retelling.request(brief, passages, before)
        # What has been paid for is kept: for another format, or to go on after a stop.
        key = repr((self.model.abilities, self.model.name, self.model.base_url, brief, passages))
        key += retelling.request(brief, passages).messages[0].content
        kept = shelf / sha256(key.encode()).hexdigest()
        if kept.is_file():
            return kept.read_text("utf-8", "replace")
        for _ in range(_TRIES):
            if self.model.count(request.messages) + request.max_tokens > self.model.context():
                break
            try:
                text = self.model.complete(request, self.watcher, self.cancel, self._spend)
            except Refusal:
                break
            if not (faults := retelling.faults(passages, text)) and passes(text):
                write_whole(kept, text.encode())
                return text
            request = retelling.request(brief, passages, before, faults[:8])
        return ""

    def _spend(self, usage: Usage) -> None:
        self.spent += usage


def _pieces(parts: Sequence[Part], most: int) -> Iterator[Part | list[Part]]:
    """Each chapter's passages, in even lists of about `most` tokens or fewer, between the rest."""
    for is_told, group in groupby(parts, lambda part: isinstance(part, Narration | Pause)):
        if not is_told:
            yield from group
            continue
        sized = [(part, tokens.estimate(getattr(part, "text", ""))) for part in group]
        total = sum(size for _, size in sized)
        even, piece, held = total / -(-max(total, 1) // most), list[Part](), 0
        for part, size in sized:
            at_a_pause = isinstance(part, Pause) and held > 0.7 * even and total > 0.3 * even
            if piece and (at_a_pause or held + size > most):
                yield piece
                piece, held = [], 0
            if piece or isinstance(part, Narration):
                piece.append(part)
            else:
                yield part
            held, total = held + size, total - size
        yield from [piece] if piece else ()
