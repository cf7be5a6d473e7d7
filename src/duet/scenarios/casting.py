"""Puts a card's character into a scenario, within what the model can hold."""

import re

from duet.core.errors import DuetError
from duet.core.people import guess_pronoun
from duet.core.scenario import Character, Lore, Scenario
from duet.core.text import counted, gist, one_line, shorten
from duet.scenarios.cards import Card

_PLACEHOLDER = re.compile(r"\{\{ ?(char|user) ?\}\}|<(bot|char|user)>", re.IGNORECASE)
_MACRO = re.compile(r"\{\{(//|comment:|hidden_key:|random:|pick:):?([^{}]*)\}\}", re.IGNORECASE)
_SAMPLE_LENGTH = 160
_SHORTEST_PART = 40


def cast_card(
    scenario: Scenario, card: Card, room: int, place: int = 1
) -> tuple[Scenario, list[str]]:
    """The scenario with the card in it, after `place` characters, and what to tell the player."""
    first = scenario.characters[0].name
    if card.name.casefold() == first.casefold():
        raise DuetError(
            f"{card.source} and the scenario's first character are both called {first}. "
            "Rename one of them, or choose another scenario."
        )
    guest, lore, notices = fit_card(card, scenario.player_name(card.name), room)
    scenario = scenario.with_guest(guest, place)
    return scenario.but(lore=(*scenario.lore, *lore)), notices


def fit_card(card: Card, player_name: str, room: int) -> tuple[Character, list[Lore], list[str]]:
    """All of the card that is in every prompt fits in `room` characters."""
    fitting = _Fitting(card.name, player_name, room)
    # The short summary is fitted first, so that a long description cannot crowd it out.
    share = room // 3 if card.description else room
    personality = fitting.take("personality", card.personality, "Personality: ", share)
    description = fitting.take("description", card.description)
    voice = fitting.take_sample(_spoken_line(card))
    lore = fitting.take_lore(card.lore)
    background = fitting.take("scenario", card.scenario, "Background: ")
    character = Character(
        name=card.name,
        pronoun=guess_pronoun(f"{card.description[:20_000]} {card.personality[:5000]}"),
        about=" ".join(filter(None, (description, personality, background))),
        voice=voice,
    )
    return character, lore, [*fitting.notices, *card.left_out]


def _spoken_line(card: Card) -> str:
    """The first thing that the character says, in the example chats or else in the greeting."""
    speaker = rf"^(?:\{{\{{char\}}\}}|<bot>|<char>|{re.escape(card.name)}):(.+)"
    example = re.search(speaker, card.examples, re.IGNORECASE | re.MULTILINE)
    text = (example[1] if example else card.greeting)[:5000]
    quoted = re.findall(r'["“]([^"“”]+)["”]', text)
    return " ".join(quoted) if quoted else re.sub(r"\*[^*]*\*", " ", text)


class _Fitting:
    """Fills in a card's texts and hands out the room to them, first come first served."""

    def __init__(self, name: str, user_name: str, room: int) -> None:
        self.name = name
        self.user_name = user_name
        self.room = self.left = room
        self.notices: list[str] = []

    def take(self, part: str, text: str, label: str = "", most: int | None = None) -> str:
        text = self._filled(text)
        if text[-1:].isalnum():  # Another part may follow it.
            text += "."
        space = min(self.left, self.left if most is None else most) - len(label) - 1
        kept = text if len(text) <= space else _cut(text, space)
        if not kept and text:
            self.notices.append(f"The card is too long for this model: left out its {part}.")
        elif kept != text:
            rest = text[len(kept.removesuffix("…")) :]
            self.notices.append(
                f"The card is too long for this model: left out the last {len(rest):,} of the "
                f"{len(text):,} characters of its {part}, from “{shorten(rest[:200], 40)}”."
            )
        self.left -= len(label) + len(kept) + 1 if kept else 0
        return label + kept if kept else ""

    def take_sample(self, line: str) -> str:
        sample = gist(self._filled(line), _SAMPLE_LENGTH)
        voice = f"like this: “{sample}”" if sample else ""
        if voice and len(voice) > self.left:
            self.notices.append("The card is too long for this model: left out its example speech.")
            return ""
        self.left -= len(voice)
        return voice

    def take_lore(self, entries: tuple[Lore, ...]) -> list[Lore]:
        """An entry with keys is sent only now and then, so it need only fit the room by itself."""
        kept, dropped, cut = [], 0, 0
        for entry in entries:
            whole = self._filled(entry.text)
            keys = tuple(filter(None, map(self._filled, entry.keys)))
            if not whole or (entry.keys and not keys):
                continue
            fits = len(whole) <= (self.room if keys else self.left)
            text = whole if fits else _cut(whole, self.room) if keys else ""
            if not text:
                dropped += 1
                continue
            cut += not fits
            self.left -= 0 if keys else len(text)
            kept.append(Lore(keys=keys, text=text, case_sensitive=entry.case_sensitive))
        for count, what in ((dropped, "left out"), (cut, "left out the end of")):
            if count:
                number = counted(count, "lorebook entry", "lorebook entries")
                self.notices.append(f"The card is too long for this model: {what} {number}.")
        return kept

    def _filled(self, text: str) -> str:
        def name(found: re.Match[str]) -> str:
            return self.user_name if (found[1] or found[2]).lower() == "user" else self.name

        def plain(macro: re.Match[str]) -> str:
            is_choice = macro[1].lower() in ("random:", "pick:")
            return re.split(r"::|(?<!\\),", macro[2])[0].replace("\\,", ",") if is_choice else ""

        return one_line(_MACRO.sub(plain, _PLACEHOLDER.sub(name, text)))


def _cut(text: str, space: int) -> str:
    """Whole sentences, unless that would waste most of the space."""
    if space < _SHORTEST_PART:
        return ""
    sentences = gist(text, space)
    return sentences if len(sentences) > space // 2 else shorten(text, space)
