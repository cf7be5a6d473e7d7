"""Makes a character and lore of a card: its macros filled in, and within what the model holds."""

import html
import re
from collections.abc import Iterator

from duet.core import quotations
from duet.core.child_rule import is_amorous, is_sexual, sexual_sentence, sign_of_a_child
from duet.core.errors import DuetError
from duet.core.lore_keys import is_pattern
from duet.core.people import guess_pronoun, stated_pronoun
from duet.core.scenario import Character, Guest, Lore
from duet.core.sentences import split
from duet.core.text import counted, gist, one_line, printable, shorten
from duet.scenarios.cards import Card
from duet.scenarios.lorebooks import Book
from duet.scenarios.macros import Macros

_SAMPLE_LENGTH = 160
_SHORTEST_PART = 40
_SETS_A_SCENE = 150
"""A greeting of so many characters says where and when, and a shorter one only says hello."""
_NOTE_ORDER = 10**9
_PICTURES_AND_TAGS = re.compile(
    r"!\[[^\]\n]{0,200}\]\([^)\n]{0,2000}\)|<!--[^<]{0,2000}?-->"
    r"|</?(?:img|div|span|p|br|hr|b|i|em|strong|font|center|audio|details|summary)\b[^<>]*>",
    re.IGNORECASE,
)


class Fitting:
    """One lorebook on its way into a story. It keeps account of all that is left out."""

    def __init__(self, book: Book, macros: Macros) -> None:
        self._book, self._macros = book, macros
        self.with_a_child = False
        """Set it before any text is taken."""
        self._left_out = list(book.left_out)
        self._unfit = 0

    def lore(self) -> list[Lore]:
        kept = []
        for entry in self._book.lore:
            text, keys = self._macros.fill(entry.text), self._keys(entry.keys)
            if self.with_a_child and is_sexual(text):
                self._unfit += 1
            elif (text := one_line(self._screened(text))) and (keys or not entry.keys):
                also, unless = self._keys(entry.also), self._keys(entry.unless)
                needs = tuple(map(self._keys, entry.needs))
                kept.append(entry.but(text=text, keys=keys, also=also, needs=needs, unless=unless))
        return kept

    def notices(self) -> Iterator[str]:
        unfit = (
            f"{counted(self._unfit, 'part')} with sex or romance, as the story has a child in it"
        )
        for part in (*self._left_out, *self._macros.left_out(), *([unfit] if self._unfit else [])):
            yield f"{self._book.source}: left out {part}."

    def _keys(self, keys: tuple[str, ...]) -> tuple[str, ...]:
        fill, fill_pattern = self._macros.fill, self._macros.fill_pattern
        filled = (fill_pattern(key) if is_pattern(key) else one_line(fill(key)) for key in keys)
        return tuple(filter(None, filled))

    def _screened(self, text: str) -> str:
        if not (self.with_a_child and is_amorous(text)):
            return text
        kept = [part for part in split(text) if not is_amorous(part)]
        self._unfit += len(split(text)) - len(kept)
        return "".join(kept)


class CardFitting(Fitting):
    def __init__(self, card: Card, player: str, seed: int, greeting: int = 1) -> None:
        """`player` is what it calls the player's character. `greeting` counts from 1."""
        super().__init__(card.book, Macros(card.name, player, seed))
        self.card, self._left = card, 0
        self._left_out[:0] = card.left_out
        said = "".join(card.greetings[greeting - 1 : greeting])
        self._macros.learn_from(_unescaped(said))
        self._texts = {
            part: _PICTURES_AND_TAGS.sub(" ", self._macros.fill(_unescaped(text))).strip()
            for part, text in {
                "description": card.description,
                "personality": card.personality,
                "scenario": card.scenario,
                "greeting": said,
                "examples": card.examples,
                "note": card.note,
                "voice": card.voice,
                "wants": card.wants,
                "age": f"Age: {card.age}" if card.age else "",
            }.items()
        }
        self.sign_of_a_child, self.makes_player_a_child = self._children(player)

    @property
    def sets_a_scene(self) -> bool:
        return bool(self._texts["scenario"]) or len(self._texts["greeting"]) >= _SETS_A_SCENE

    @property
    def whole_premise(self) -> str:
        return self._texts["scenario"] or self._texts["greeting"]

    def outline(self, guest: Guest) -> Character:
        """Enough of the character to give them a place in the cast."""
        card, texts = self.card, self._texts
        own_words = self._without_the_player(f"{texts['description']}\n{texts['personality']}")
        return Character(
            name=card.name,
            pronoun=stated_pronoun(card.pronouns) or guess_pronoun(own_words[:25_000]),
            child=bool(self.sign_of_a_child),
            gear=tuple(filter(None, (one_line(self._macros.fill(item)) for item in card.gear))),
            guest=guest,
        )

    def described(self, who: Character, room: int) -> Character:
        """All that is in every prompt fits in `room` characters."""
        self._left = room
        age = self._take("age")
        # The short parts are fitted first, so that a long description cannot crowd them out.
        share = room // 3 if self._texts["description"] else room
        personality = self._take("personality", "Personality: ", share)
        voice = self._take("voice", most=room // 6).rstrip(".") or self._sample(room // 4)
        wants = self._take("wants", most=room // 6).rstrip(".")
        about = " ".join(filter(None, (self._take("description"), age, personality)))
        return who.but(about=about, voice=voice, wants=wants)

    def premise(self, room: int) -> tuple[str, str]:
        """The card's scenario and its greeting. With no scenario, the greeting is the premise."""
        name, greeting = self.card.name, self._texts["greeting"]
        is_bare = "*" not in greeting and not quotations.speeches(greeting)
        if greeting and len(greeting) < _SETS_A_SCENE and is_bare:
            self._texts["greeting"] = greeting if name in greeting else f"{name}: “{greeting}”"
        self._left = room
        if scenario := self._take("scenario"):
            blocks = re.split(r"\n+", self._screened(self._texts["greeting"]))
            return scenario, self._within("\n\n".join(filter(None, map(one_line, blocks))), 2000)
        return self._take("greeting"), ""

    def leave_out(self, part: str) -> None:
        self._left_out.append(part)

    def lore(self) -> list[Lore]:
        note = one_line(self._screened(self._texts["note"]))
        return [*([Lore(text=note, order=_NOTE_ORDER)] if note else []), *super().lore()]

    def _children(self, player: str) -> tuple[str, bool]:
        texts = self._texts
        whole = "\n".join(texts.values())
        own = "\n".join(texts[part] for part in ("age", "description", "personality", "note"))
        own += "".join(f"\n{part}" for part in _about(self.card.name, texts["scenario"]))
        sign = sign_of_a_child(self._without_the_player(own))
        theirs = player != self.card.name and sign_of_a_child("\n".join(_about(player, whole)))
        if (sign or theirs) and sexual_sentence(whole):
            raise DuetError(
                f"{self.card.source} has a child in it (“{sign or theirs}”) and sexual content, "
                "so Duet will not play it. Choose another card."
            )
        return sign, bool(theirs)

    def _without_the_player(self, text: str) -> str:
        player = self._macros.player
        theirs = set(_about(player, text)) if player != self.card.name else set()
        return "".join(part for part in split(text) if part not in theirs)

    def _take(self, part: str, label: str = "", most: int | None = None) -> str:
        text = one_line(self._screened(self._texts[part]))
        if text[-1:].isalnum():  # Another part may follow it.
            text += "."
        space = min(self._left, self._left if most is None else most) - len(label) - 1
        kept = self._within(text, space, part)
        self._left -= len(label) + len(kept) + 1 if kept else 0
        return label + kept if kept else ""

    def _within(self, text: str, space: int, part: str = "greeting") -> str:
        kept = text if len(text) <= space else _cut(text, space)
        if not kept and text:
            self.leave_out(f"its {part}, as the card is too long for this model")
        elif kept != text:
            rest = one_line(text)[len(kept.removesuffix("…")) :]
            self.leave_out(
                f"the last {len(rest):,} of the {len(text):,} characters of its {part}, "
                f"from “{shorten(rest[:200], 40)}”, as it is too long for this model"
            )
        return kept

    def _sample(self, space: int) -> str:
        """The first thing that the character says, in the example chats or else in the greeting."""
        speaker = rf"^\s*{re.escape(self.card.name)}:(.+)"
        example = re.search(speaker, self._texts["examples"], re.IGNORECASE | re.MULTILINE)
        text = (example[1] if example else self._texts["greeting"])[:5000]
        quoted = quotations.spoken(text)
        spoken = " ".join(quoted) if quoted else re.sub(r"\*[^*]*\*", " ", text)
        spoken = one_line(self._screened(spoken))
        sample = _cut(spoken, min(_SAMPLE_LENGTH, space - 15)) if spoken else ""
        if self._texts["examples"].count(":") > 2 or (self._texts["examples"] and not example):
            self.leave_out("its example chats, but for one line as a sample of its voice")
        elif spoken and not sample:
            self.leave_out("its example speech, as the card is too long for this model")
        voice = f"like this: “{sample}”" if sample else ""
        self._left -= len(voice)
        return voice


def _unescaped(text: str) -> str:
    """Text from a web page keeps its `&nbsp;`. Only a whole entity is one: `R&notes` is not."""
    return printable(re.sub(r"&#?\w{2,8};", lambda entity: html.unescape(entity[0]), text))


def _about(name: str, text: str) -> list[str]:
    """The sentences that begin by saying who or what that character is."""
    begins = re.compile(rf"\W*{re.escape(name)}(?:,| is\b| \()", re.IGNORECASE)
    return [part for part in split(text) if begins.match(part)]


def _cut(text: str, space: int) -> str:
    """Whole sentences, unless that would waste most of the space."""
    if space < _SHORTEST_PART:
        return ""
    whole = gist(text, space)
    return whole if len(whole) > space // 2 else shorten(text, space)
