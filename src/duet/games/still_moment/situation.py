"""What the prompts are told of a game."""

from dataclasses import dataclass

from duet.core.ask import Situation
from duet.core.dice import shuffled
from duet.core.material import Material
from duet.games.still_moment import material
from duet.games.still_moment.state import Attempt, State


@dataclass(frozen=True)
class MeetingSituation(Situation):
    state: State

    def variables(self) -> dict[str, object]:
        state = self.state
        answers = state.phase in ("reply", "resolution")
        return {
            "actor": state.actor,
            "other": state.other,
            "character": state.other if answers else state.actor,
            "listener": state.actor if answers else state.other,
            "turn": state.turn,
            "new_day": state.new_day,
            "last_day": state.scenario.last_day if state.last_day else "",
            "spark": self._in_rotation(state.scenario.sparks, "spark", state.turn),
            "topic": self._in_rotation(state.actor.topics, "topic", state.turn // 2),
            "first": state.epilogues == 0,
            "holds": [state.title(card.dream) for card in state.hand(state.playing[state.seat])],
            **(self._of(state.attempt) if state.attempt else {}),
        }

    def material(self) -> Material:
        return material.for_moment(self.state)

    def _of(self, attempt: Attempt) -> dict[str, object]:
        words = self.state.words[attempt.dream]
        reach, gained, missed = map(self._named, (words.reach, words.gained, words.missed))
        reworded = [own.id for own in self.state.scenario.dreams if own.gained or own.missed]
        return {
            "dream": words.title,
            "reach": reach,
            "result": gained if attempt.positive else missed,
            "exchanges": attempt.exchanges,
            "positive": attempt.positive,
            "abandoned": attempt.abandoned,
            "reworded": attempt.dream in reworded,
            "settled": self.state.phase == "answer",
        }

    def _named(self, text: str) -> str:
        parts = (part.replace("ACTOR", self.state.actor.name) for part in text.split("OTHER"))
        return self.state.other.name.join(parts)

    def _in_rotation(self, items: tuple[str, ...], purpose: str, step: int) -> str:
        """One of `items`, in an order drawn from the seed, so that none comes twice in a row."""
        return shuffled(items, self.state.setup.seed, purpose)[step % len(items)] if items else ""
