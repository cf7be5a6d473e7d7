"""Plain chat: the same model and material, with the same player's words and dice, and no Duet.

It has Duet's server, sampling, prefix cache and reply cleaning.
"""

import time
from dataclasses import replace
from threading import Event

from benchmarks.partner.record import MODEL
from duet.llm.types import Message, Request
from duet.llm.waiting import Unwatched

CONTEXT = 4096
REPLY_TOKENS = 110

_MEETINGS = """We are playing a storytelling game. {premise}
I play {mine}. You play {yours}, and these notes are for you:
{notes}
We take turns to reach for a Dream, a small inner goal, and the other answers. Then dice are \
rolled. On a success, what has been done achieves the Dream. On a miss, the Dream is plainly \
missing from the moment, and nothing worse happens. {style}"""

_QUEST = """You are the GM of a tabletop adventure. {premise}
I play {mine}. These notes are for you:
{notes}
When I act I roll a die, and you narrate the result that I rolled. Talk and questions need no \
roll. {style}"""

_STYLE = """Lines in square brackets come from the game. Never speak, act or decide for {name}. \
Never mention dice or rules. Write two or three sentences at a time, in the present tense."""

_CUES = {
    ("still-moment", "scene"): "It is your turn: tell what your character does or says.",
    ("still-moment", "resolution"): "Tell how your character takes it.",
    ("still-moment", "exit"): "Tell how your character leaves.",
    ("still-moment", "epilogue"): "Tell what becomes of your character.",
    ("one-page", "scene"): "Describe the scene.",
    ("one-page", "epilogue"): "Tell how it all ends.",
}
_UNTOLD = ("numbers", "attributes", "character", "roll", "card")
"""Events that hold nothing that a player would type into a chat."""


class _FirstWord(Unwatched):
    def __init__(self):
        self._began, self.wait = time.perf_counter(), None

    def words(self, text):
        if self.wait is None and text.strip():
            self.wait = round(time.perf_counter() - self._began, 3)


class _Chat:
    def __init__(self, model, system, voice):
        self._model, self._voice, self._messages = model, voice, [Message("system", system)]
        self._scene_began = 1
        # As in any chat after its first message, the system prompt is already in the cache.
        model.warm(Request((*self._messages, Message("user", ".")), 1), Event())

    def begin_scene(self):
        self._scene_began = len(self._messages)

    def say(self, text):
        self._messages.append(Message("user", text))
        self._make_room()
        request = Request(tuple(self._messages), REPLY_TOKENS, seed=len(text), speaker=self._voice)
        watcher = _FirstWord()
        reply = self._model.complete(request, watcher, Event(), lambda usage: None)
        self._messages.append(Message("assistant", reply))
        return reply, watcher.wait

    def _make_room(self):
        """Forget earlier scenes, and then the older half of this one."""
        room = min(CONTEXT, self._model.context()) - REPLY_TOKENS
        while self._model.count(self._messages) > room and len(self._messages) > 2:
            half = max(len(self._messages) // 4, 1) * 2
            del self._messages[1 : self._scene_began if self._scene_began > 1 else 1 + half]
            self._scene_began = 1


def retell(record, scenario, hero, model):
    """Duet's story again, with chat writing each of the partner's passages.

    `scenario` is the story's scenario, as a dictionary.
    """
    scenes = iter(scenario.get("scenes", ()))
    voice = "GM" if record.game == "one-page" else scenario["characters"][1]["name"]
    chat, lines, unsent = _Chat(model, _system(scenario, hero), voice), [], []
    for line in record.lines:
        if line.is_partners and not line.seat:
            unsent.append(f"[{line.text}]")
            continue
        if line.kind == "scene" and not line.by:
            chat.begin_scene()
            unsent.append(f"[Notes for this scene:\n{_scene_notes(next(scenes))}]")
        if line.is_partners:
            if cue := _CUES.get((record.game, line.kind)):
                unsent.append(f"[{cue}]")
            text, wait = chat.say("\n".join(unsent) or "[Go on.]")
            line, unsent = replace(line, by=MODEL, text=text, wait=wait), []
        elif line.kind not in _UNTOLD or line.by:
            unsent.append(line.text if line.by else f"[{line.text}]")
        lines.append(line)
    return replace(record, lines=lines, calls=[])


def _system(scenario, hero):
    cast = scenario["characters"]
    mine = next((who for who in cast if who["name"] == hero), cast[0])
    shared = {
        "premise": scenario["premise"].strip(),
        "mine": f"{mine['name']} ({_words([mine['about'], mine.get('gear')])})",
        "style": _STYLE.format(name=mine["name"]),
    }
    if scenario["game"] == "one-page":
        return _QUEST.format(notes=_notes(scenario, "tone", "truth", "limits"), **shared)
    secrets = [stage["note"] for each in cast[1].get("secrets", ()) for stage in each["stages"]]
    yours = _notes(cast[1] | {"secrets": secrets}, "about", "wants", "voice", "secrets", "samples")
    notes = f"{yours}\n{_notes(scenario, 'tone', 'limits')}"
    return _MEETINGS.format(yours=cast[1]["name"], notes=notes, **shared)


def _scene_notes(scene):
    clues = [clue.get("note") or clue["text"] for clue in scene.get("clues", ())]
    people = [
        _notes(who, "name", "about", "wants", "voice", "knows") for who in scene.get("people", ())
    ]
    brief = "opening" if scene.get("opening") else "idea"
    return "\n".join([_notes(scene | {"clues": clues}, brief, "clues"), *people])


def _notes(table, *keys):
    return "\n".join(f"{key.title()}: {_words(table[key])}" for key in keys if table.get(key))


def _words(value):
    if isinstance(value, list | tuple):
        return " / ".join(_words(each) for each in value if each)
    return " ".join(value.split())
