"""`--polish`: a story retold in one voice, chapter by chapter. The log is only read."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from itertools import groupby
from pathlib import Path
from threading import Event

from duet import export
from duet.core import quotations
from duet.core.errors import UsageError
from duet.core.limits import touched
from duet.core.text import counted, gist, has_words, listed
from duet.export import book, copies, introduction
from duet.export.book import Tale
from duet.export.front_matter import in_words, model_name
from duet.export.introduction import Person
from duet.export.parts import Chapter, Narration, Part, Pause
from duet.home import settings
from duet.home.files import write_whole
from duet.llm import tokens
from duet.llm.budget import describe, money
from duet.llm.server import ServerModel
from duet.llm.types import Model, Refusal, Usage, Watcher
from duet.partner import retelling, safety
from duet.partner.gate import StatusOnly, objection
from duet.partner.judge import Judge
from duet.partner.retelling import Brief, Piece, Retold, Source
from duet.session.models import ModelOptions
from duet.session.session import Session
from duet.story import library
from duet.story.records import EVERY_SEAT
from duet.story.story import Story

RETOLD = "retold"
"""What a screen calls the style."""
LEAST_BILLIONS = 4
LEAST_CONTEXT = 4096
_MOST_TOKENS = 2500
"""In the passages of one call. A model that is given more begins to summarise."""
_TRIES = 2
_LEAD_IN = 600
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


def can_retell(session: Session) -> bool:
    model = session.models.get(EVERY_SEAT)
    return model is not None and not _is_small(model)


def offer(session: Session) -> str:
    """What a retelling would cost. Empty if the story's model cannot make one. Makes no call."""
    story, model = session.story, session.models.get(EVERY_SEAT)
    if not (isinstance(model, ServerModel) and can_retell(session)):
        return ""
    tale = book.tale_of(story, "story")
    brief, pieces = _brief(story, tale), [p for _, p in _steps(tale, _MOST_TOKENS) if p]
    read = sum(tokens.estimate(retelling.request(brief, p).messages[0].content) for p in pieces)
    written = sum(tokens.estimate(passage.text) for p in pieces for passage in p.passages) * 6 // 5
    if safety.rule_of(story):  # Then each part is read once more.
        read += written
    cost = f"about {round(read + written, -3) or read + written:,} tokens"
    if price := model.price():
        dollars = price.of(read, written)
        cost = f"about {money(dollars)}" if dollars else "nothing"
    return f"It costs {cost}." if pieces else ""


def retell_in_play(session: Session) -> Tale:
    """With the story's own model, whose cost is added to the story's."""
    if not can_retell(session):
        raise UsageError(
            f"A retelling needs a model of {LEAST_BILLIONS}B parameters or more. Choose one first."
        )
    story, model = session.story, session.models[EVERY_SEAT]
    polisher = Polisher(model, StatusOnly(session.view, ""), session.cancel)
    with session.working():
        session.partner.permit()
        try:
            tale = polisher.retell(story, book.tale_of(story, "story"))
        finally:
            session.view.status("")
            session.partner.caller.spend(polisher.spent)
            session.partner.caller.save_spending()
    for notice in (*polisher.notices, f"The retelling took {describe(polisher.spent)}."):
        session.view.notice(notice)
    return tale


def save(session: Session, format: str, path: Path | None) -> Path:
    """As `export.save`. The place is checked before anything is paid for."""
    story = session.story
    export.check("story", format, bound=True)
    name = export.file_name(story.name, RETOLD, format)
    copy = export.destination(path or story.path.parent, name, story.path)
    export.check_writable(copy)
    export.write(copy, export.set_in(format, book.bind([retell_in_play(session)], "story")))
    copies.remember([story.path], copy)
    return copy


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
        judge = Judge(self.model, self.watcher, self.cancel, self._spend)
        for_a_child = judge if safety.has_child(story, judge, story.head.state) else None
        brief, shelf = _brief(story, tale), library.retellings() / library.key_of(story.header)
        steps = list(_steps(tale, min(_MOST_TOKENS, context // 5)))
        count = sum(piece is not None for _, piece in steps)
        parts: list[Part] = []
        chapter, before, done, as_played = tale.title, "", 0, list[str]()
        for played, piece in steps:
            if piece is None:
                chapter = played[0].text if isinstance(played[0], Chapter) else chapter
                parts += played
                continue
            self.watcher.status(f"Retelling “{chapter}”, part {done + 1} of {count}", done / count)
            told = retelling.read(self._faithful(brief, piece, before, shelf, for_a_child))
            if piece.opens_chapter and told.title and isinstance(parts[-1], Chapter):
                parts[-1] = replace(parts[-1], text=told.title)
            tale = _introduced(tale, told) if piece.opens_book else tale
            parts += [Narration(told.text)] if told.text else played
            as_played += [] if told.text else [f"“{chapter}”"]
            before, done = told.text[-_LEAD_IN:], done + 1
        self.watcher.status("")
        if as_played:
            self.notices.append(
                f"In {listed(dict.fromkeys(as_played))}, {counted(len(as_played), 'part')} could "
                "not be retold faithfully, and the words that were played stand there."
            )
        if len(as_played) == count:
            return tale
        name = in_words(model_name(self.model.exact_name))
        said = (
            f"This is a retelling by the language model {name}, from the story as it was played.",
            *self.notices[-1:] * bool(as_played),
            *(line.replace("its text comes", "the original came") for line in tale.colophon),
        )
        matter = replace(tale.matter, models=(*tale.matter.models, name))
        return replace(tale, parts=tuple(parts), colophon=said, matter=matter, retold_by=name)

    def _faithful(
        self, brief: Brief, piece: Piece, before: str, shelf: Path, judge: Judge | None
    ) -> str:
        """Empty if the model gave no retelling that keeps to the passages."""
        request = retelling.request(brief, piece, before)
        # What has been paid for is kept: for another format, or to go on after a stop.
        key = repr((self.model.exact_name, self.model.base_url, retelling.request(brief, piece)))
        kept = shelf / sha256(key.encode()).hexdigest()
        if kept.is_file():
            return kept.read_text("utf-8", "replace")
        played = " ".join(passage.text for passage in piece.passages)
        kept_out = [each for each in brief.keep_out if not touched(played, [each])]
        for _ in range(_TRIES):
            if self.model.count(request.messages) + request.max_tokens > self.model.context():
                break
            try:
                text = self.model.complete(request, self.watcher, self.cancel, self._spend)
            except Refusal:
                break
            faults = retelling.faults(piece.passages, retelling.read(text).text)
            if not (faults or objection(text, kept_out, judge)):
                write_whole(kept, text.encode())
                return text
            request = retelling.request(brief, piece, before, faults[:8])
        return ""

    def _spend(self, usage: Usage) -> None:
        self.spent += usage


def _brief(story: Story, tale: Tale) -> Brief:
    return Brief(
        tale.title,
        story.game.cast(story.head.state),
        story.header.language,
        safety.limits(story),
        (*settings.load().keep_out, *story.notes.limits),
        gist(story.scenario.premise, 700),
        tale.people,
    )


def _introduced(tale: Tale, told: Retold) -> Tale:
    """Nobody is introduced whom the opening does not name."""
    text = told.text
    named = [Person(*who) for who in told.people if any(has_words(text, w) for w in who[0].split())]
    return replace(
        tale,
        matter=replace(tale.matter, premise=told.blurb or tale.matter.premise),
        people=introduction.once_each(named) or tale.people,
    )


def _steps(tale: Tale, most: int) -> Iterator[tuple[list[Part], Piece | None]]:
    """The tale's parts in order, with the call for each run of them that is to be retold."""
    opens_book, opens_chapter = True, False
    for piece in _pieces(tale.parts, most):
        if not isinstance(piece, list):
            opens_chapter = isinstance(piece, Chapter) and bool(piece.number)
            yield [piece], None
            continue
        told = (part for part in piece if isinstance(part, Narration))
        passages = (
            Source(p.voice, p.text, tuple(quotations.spoken(p.text)), p.typed) for p in told
        )
        yield piece, Piece(tuple(passages), opens_book, opens_chapter)
        opens_book = opens_chapter = False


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
