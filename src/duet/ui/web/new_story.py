"""From the library's form to a Plan. A page sends a file's content, and never a path."""

from pydantic import Base64Bytes, BaseModel, Field

from duet import scenarios
from duet.core.errors import UsageError
from duet.core.scenario import Scenario
from duet.games import DEFAULT_GAME
from duet.games.registry import find_game
from duet.home.textfile import decoded
from duet.scenarios import own
from duet.scenarios.documents import is_packed
from duet.scenarios.syntax import MAX_BYTES
from duet.session import onward
from duet.session.plan import Plan, parse_options
from duet.story.story import Story
from duet.ui.web.open_story import log_of_key


class Upload(BaseModel):
    name: str = Field(max_length=255)
    content: Base64Bytes

    @property
    def file(self) -> scenarios.File:
        return self.name, self.content


class NewStory(BaseModel):
    game: str = DEFAULT_GAME
    bundled: str = ""
    premise: str = ""
    scenario: Upload | None = None
    card: Upload | list[Upload] | None = None
    card_scenario: bool | None = None
    greeting: int = Field(1, ge=1)
    lore: list[Upload] = []
    own: str = ""
    """The name of a kept character."""
    own_card: Upload | None = None
    hero_from: str = ""
    after: str = ""
    offer: str = ""
    """One of those at the end of the story `after`. It settles all the rest."""
    model: str = ""
    turns: int | None = Field(None, ge=1)
    seed: int | None = None
    options: str = ""
    people: int = Field(1, ge=1, le=7)
    companions: int = Field(0, ge=0, le=6)
    human_host: bool = False
    typed_dice: bool = False
    agreed: list[str] = []

    def plan(self) -> Plan:
        if self.after:
            return onward.plan_of(Story.read(log_of_key(self.after)), self.offer)
        premise = "" if self.scenario or self.bundled else self.premise.strip()
        if self.own and self.own_card:
            raise UsageError("Play as a character that you have kept, or as a card, not both.")
        return Plan(
            game=None if self.scenario else self.game,
            seed=self.seed,
            turns=self.turns,
            options=parse_options(self.options.replace(",", " ").split()),
            scenario=None if premise else self._scenario(),
            premise=premise,
            cards=[card.file for card in self._cards()],
            card_scenario=self.card_scenario,
            greeting=self.greeting,
            lorebooks=[book.file for book in self.lore],
            own=own.find(self.own) if self.own else self.own_card.file if self.own_card else None,
            hero_from=Story.read(log_of_key(self.hero_from)) if self.hero_from else None,
            people=self.people,
            companions=self.companions,
            human_gm=self.human_host,
            typed_dice=self.typed_dice,
        )

    def doubts(self) -> list[str]:
        """A sentence for each file whose letters had to be guessed."""
        files = filter(None, (self.scenario, *self._cards(), *self.lore, self.own_card))
        read = (decoded(each.content, each.name) for each in files if not is_packed(each.content))
        return [doubt for _, doubt in read if doubt]

    def _cards(self) -> list[Upload]:
        return [self.card] if isinstance(self.card, Upload) else self.card or []

    def _scenario(self) -> Scenario | None:
        if file := self.scenario:
            if len(file.content) > MAX_BYTES:
                raise UsageError(f"{file.name} is too large to be a scenario. Choose another file.")
            return scenarios.parse(decoded(file.content, file.name)[0], file.name)
        game = find_game(self.game)
        name = self.bundled or game.default_scenario
        # The form begins with this one ticked, so it is no choice against a card's own.
        if name == game.default_scenario:
            return None
        if name not in scenarios.covers(game.id):
            raise UsageError("Choose a scenario, or describe your own in a line.")
        return scenarios.load(game.id, name)
