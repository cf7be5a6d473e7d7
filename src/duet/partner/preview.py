"""The prompts, tried in an imagined game of sample text, with no model and no saving."""

import contextlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from threading import Event
from typing import Any

from duet import scenarios
from duet.core.answer import Filled
from duet.core.ask import Ask, Pick
from duet.core.dice import Roll
from duet.core.errors import IllegalAnswer, UsageError
from duet.core.game import Over
from duet.core.scenario import Lore, Sequel
from duet.games import DEFAULT_GAME
from duet.games.registry import GAMES
from duet.llm import tokens
from duet.llm.types import SMALL, Abilities, Message, Model, ModelError, Request, Usage, Watcher
from duet.partner import prompt_checks, prompt_files, retelling, templates
from duet.partner.conversation import LONGEST_PROMPT, Conversation
from duet.partner.gate import Gate
from duet.partner.judge import Judge
from duet.partner.perform import Partner
from duet.partner.plan import Fill, Table
from duet.partner.prompt_files import DIRECTIONS
from duet.partner.sharing import Shares
from duet.partner.templates import Prompt
from duet.story import log
from duet.story.records import (
    EVERY_SEAT,
    Aside,
    Evening,
    Fact,
    Head,
    Header,
    Jotting,
    Limit,
    Past,
    Record,
    Summary,
)
from duet.story.story import Story

_SAMPLE = "(A sample passage stands here.)"
_SHARES = (
    Shares(),
    Shares(lines=("(A sample note.)",), secrets=("(A sample secret.)",)),
    Shares(prepared="(Sample text.)"),
)
_OF_A_SEQUEL = ("common/earlier", "common/recalled", "common/capable/previously")
_BEFORE = Past(
    evenings=(Evening(id="", name="", title="Sample", epilogue=_SAMPLE, told=_SAMPLE),),
    known=(Jotting(kind="thread", name="(A sample thread)", text=""),),
)
_MOST_STEPS = 150
_TAKES = 4
_FACES = (8, 1, 3, 10, 5, 2, 9, 6)


def check_templates() -> None:
    """Raise BrokenTemplate for the first of the user's own prompts that would fail in play."""
    prompt_files.refuse_strays()
    changed = prompt_files.changed()
    templates.check_syntax(changed)
    for game in GAMES:
        unseen = {name for name in changed if name.partition("/")[0] in (game, "common")}
        for take in range(_TAKES):
            if not unseen:
                break
            usual, other = _sample_story(game), _sample_story(game, "French", 0, sequel=not take)
            for story, small in ((usual, True), (other, False)):
                for used, _ in _Rehearsal(story, small, take).calls():
                    unseen -= used
            unseen = {name for name in unseen if name.startswith(game) and DIRECTIONS not in name}


def preview(name: str, story: Path | None = None, small: bool = False) -> Request:
    """The first request that holds a template: in a story from where it stands, or in a sample."""
    game = name.partition("/")[0]
    if story:
        imagined: Story = _Imagined(story, log.read(story))
        if game not in ("common", imagined.game.id):
            raise UsageError(f"{imagined.name} is a story of {imagined.game.id}, not of {game}.")
    else:
        imagined = _sample_story(
            game if game in GAMES else DEFAULT_GAME, sequel=name in _OF_A_SEQUEL
        )
    # A story that is past the last use of a prompt is tried again from earlier on.
    starts = (*imagined.passages[-1:], *[imagined.branch[0]] * _TAKES)
    for take, start in enumerate(starts):
        for used, request in _Rehearsal(imagined, small, take).calls():
            if name in used:
                return request
        imagined.move_head(Head(to=start.step.parent, why="branch"))
    size, flag = ("small", "without") if small else ("capable", "with")
    where = " in this story" if story else ""
    raise UsageError(f"{name} is not sent to a {size} model{where}. Try it {flag} --small.")


class _Imagined(Story):
    def _save(self, record: Record, precious: bool) -> None:
        self._take(record)


def _sample_story(game_id: str, language: str = "", people: int = 1, sequel: bool = False) -> Story:
    game = GAMES[game_id]
    humans = game.player_seats[:people]
    scenario = scenarios.load(game.id, game.default_scenario).as_a_sample()
    lore = (Lore(text="(Sample lore.)"), Lore(keys=("sample",), text="(Sample lore, keyed.)"))
    if sequel:
        scenario = scenario.but(sequel=Sequel(previously=_SAMPLE, ways=(_SAMPLE,), returning=1))
    header = Header(
        game=game.id,
        rules=game.rules_version,
        title=scenario.title,
        seed=1,
        seats={seat: "human" if seat in humans else "partner" for seat in game.seats(2)},
        language=language,
        turns=8,
        follows=_BEFORE if sequel else None,
        scenario=scenario.but(lore=lore),
    )
    story = _Imagined(Path("sample"), log.Contents(header, [], b"", []))
    story.note(Fact(at=0, text="(A sample fact.)"))
    story.note(Limit(text="(a sample subject)"))
    return story


class _StandIn(Model):
    """Keeps what it is sent. It repeats itself and fills no form, so each is asked for again."""

    name = description = "sample"

    def __init__(self, small: bool) -> None:
        self.abilities, self.reply = SMALL if small else Abilities(), _SAMPLE
        self.used: set[str] = set()
        self.sent: list[tuple[set[str], Request]] = []

    def context(self) -> int:
        return 4096 if self.abilities == SMALL else LONGEST_PROMPT

    def count(self, messages: Sequence[Message]) -> int:
        return sum(tokens.estimate(each.content) + tokens.MESSAGE_OVERHEAD for each in messages)

    def complete(
        self, request: Request, watcher: Watcher, cancel: Event, spend: Callable[[Usage], None]
    ) -> str:
        self.sent.append((self.used, request))
        self.used = set()
        return self.reply


class _Checked(Conversation):
    model: _StandIn

    def render(self, name: str, /, **variables: Any) -> Prompt:
        prompt = super().render(name, **variables)
        prompt_checks.check(prompt, variables.get("ask"), self.model)
        if prompt.text:
            self.model.used |= prompt.includes
        return prompt


class _OpenGate(Gate):
    """Sample text needs no judge."""

    def reply(
        self, model: Model, request: Request, watcher: Watcher, cancel: Event, sums_up: bool = False
    ) -> str:
        return self._caller.complete(model, request, watcher, cancel)


class _Rehearsal(Partner):
    """Plays on with varied moves and dice, and has each prompt made on the way."""

    def __init__(self, story: Story, small: bool, take: int = 0) -> None:
        """Each `take` makes other choices."""
        super().__init__(Table(story), {})
        self._take = take
        self._model = _StandIn(small)
        self._checked = _Checked(story, self._model)
        self._met = Counter[str]()
        self.gate = _OpenGate(story, self.caller, ())

    def conversation(self, seat: str = EVERY_SEAT) -> Conversation:
        return self._checked

    def calls(self) -> Iterator[tuple[set[str], Request]]:
        """Each request, with the names of the templates that are new in it."""
        story, passages = self.story, 0
        yield {retelling.PROMPT}, retelling.sample()
        for _ in range(_MOST_STEPS):
            need = story.head.need
            if isinstance(need, Over):
                return
            if isinstance(need, Roll):
                turn = self._count(need.purpose)
                face = min(_FACES[turn % len(_FACES)], need.sides)
                story.play({"faces": [face] * need.count}, "dice")
                continue
            if isinstance(self.plan(need), Fill):
                self._model.reply = "."
                self.answer(need, None)
                self._model.reply = _SAMPLE
            if need.passage:
                self.write(need, len(story.branch) - 1, _SHARES[passages % len(_SHARES)])
                if passages % 8 == 0:
                    self._step_outside(need.passage.voice, need, fold=passages > 0)
                passages += 1
            yield from self._model.sent
            self._model.sent.clear()
            self._move(need)

    def _read_ages(self, judge: Judge) -> None:
        """The stand-in gives no verdict, which would make a child of anyone."""

    def _step_outside(self, name: str, ask: Ask, fold: bool) -> None:
        self.aside("idea", "", name=name, known=ask.situation.variables())
        self.aside("ooc", "", text="(A sample question?)")
        self.aside("summary", "")
        with contextlib.suppress(ModelError):
            self.write_up_the_journal()
        if fold:
            self.story.note(Summary(through=self.story.head.step.id, text="(A sample summary.)"))
        self.story.note(Aside(at=self.story.head.step.id, text="(A sample remark.)"))
        self.story.note(Aside(at=self.story.head.step.id, text="(Why?)", reply="(An answer.)"))
        more = self._checked.render("common/more", so_far=_SAMPLE).text
        self.write(ask, len(self.story.branch) - 1, Shares(), more)

    def _move(self, ask: Ask) -> None:
        """Every other answer tries another choice. Two passages in three are a person's."""
        turn, answer = self._count(ask.kind), ask.defaults()
        varied: Filled = {
            field.name: field.open[(turn // 2 - self._take) % len(field.open)].id
            for field in ask.fields
            if isinstance(field, Pick) and turn % 2
        }
        by_model = turn % 3 == 2
        words = {"text": _SAMPLE, "cued": by_model}
        for tried in (answer | varied, answer):
            with contextlib.suppress(IllegalAnswer):
                self.story.play(tried | words, "bot", self._model.name if by_model else "")
                return

    def _count(self, kind: str) -> int:
        self._met[kind] += 1
        return self._met[kind] - 1
