"""The Chat baseline: the rules in a system prompt, and the model left to run the game.

It has the same model, server, sampling, prefix cache and reply cleaning as Duet.
"""

import re
import time
from dataclasses import replace
from threading import Event

from duet.core.text import listed
from duet.llm.types import Message, Request
from duet.llm.waiting import Unwatched

_MEETINGS = """We are playing a storytelling game. {premise}
{about}
I play {actor} and you play {other}. On my turn {actor} reaches for a Dream, a small inner goal, \
and you answer as {other}. Then I roll dice, and you narrate the result. On a success, what has \
been done achieves the Dream. On a miss, the Dream is plainly missing from the moment, and nothing \
worse happens. Never speak or act for {actor}. Never mention dice or rules. Write two or three \
sentences at a time, in the third person and the present tense."""

_QUEST = """You are the GM of a tabletop adventure. {premise}
I play {name}: {about}. Gear: {gear}. The attributes are Physical (the body, combat), Mental \
(reasoning, searching), Emotional (nerve, focus) and Social (deals, lies). An action is one d10: \
1-2 fails and hurts me, 3-4 fails and adds a complication, 5 or more succeeds. Talk and questions \
need no roll. Narrate the result that I rolled. Never speak or decide for {name}. Never mention \
dice or rules in the story. Write two or three sentences at a time, in the third person and the \
present tense."""


class FirstWord(Unwatched):
    def __init__(self, then=lambda: None):
        self.began, self.wait, self._then = time.perf_counter(), None, then

    def words(self, text):
        if self.wait is None:
            self.wait = time.perf_counter() - self.began
            self._then()


class Chat:
    def __init__(self, model, system, voice):
        self.model, self.voice, self.messages = model, voice, [Message("system", system)]
        # As in any chat after its first message, the system prompt is already in the cache.
        model.warm(Request((*self.messages, Message("user", ".")), 1), Event())

    def say(self, text, max_tokens=110):
        self.messages.append(Message("user", text))
        request = Request(tuple(self.messages), max_tokens, seed=len(text), speaker=self.voice)
        watcher = FirstWord()
        reply = self.model.complete(request, watcher, Event(), lambda usage: None)
        self.messages.append(Message("assistant", reply))
        return reply, watcher.wait


def _results(samples):
    return {sample.turn: sample for sample in samples if sample.kind == "resolution"}


def meetings(model, scenario, turns, duet_samples):
    """The player's own turns again, with the same words and the same dice."""
    actor, other = (who.name for who in scenario.characters)
    about = " ".join(who.about for who in scenario.characters)
    system = _MEETINGS.format(premise=scenario.premise, about=about, actor=actor, other=other)
    chat, results, samples = Chat(model, system, other), _results(duet_samples), []
    for turn, facts, line in turns:
        duet = results[turn]
        text, wait = chat.say(f"{actor} reaches for the Dream “{facts['dream']}”. {line}")
        samples.append(replace(_like(duet, text, wait), kind="reply", positive=None, shows=None))
        result = "a success" if duet.positive else "a miss"
        text, wait = chat.say(f"I roll the dice, and it is {result}. Narrate the result.")
        samples.append(_like(duet, text, wait))
    return samples


def quest(model, scenario, actions, duet_samples, calls):
    hero = scenario.characters[0]
    system = _QUEST.format(
        premise=scenario.premise, name=hero.name, about=hero.about, gear=listed(hero.gear)
    )
    chat, results, samples, scene = Chat(model, system, "GM"), _results(duet_samples), [], None
    for action, facts, deed in actions:
        if duet := results.get(action):
            news = "" if facts["scene"] == scene else f"New scene: {facts['scene'].idea}\n"
            scene, result = facts["scene"], "a success" if duet.positive else "a failure"
            samples.append(_like(duet, *chat.say(f"{news}{deed} (I roll the d10: {result}.)")))
    return samples, [_call(chat, deed) in fitting.split() for deed, fitting in calls]


def _call(chat, deed):
    del chat.messages[1:]
    question = "Before I roll: is that Physical, Mental, Emotional, Social, or just Talk? One word."
    request = Request((*chat.messages, Message("user", f"{deed}\n{question}")), 40, 0.0)
    reply = chat.model.complete(request, Unwatched(), Event(), lambda usage: None)
    named = re.search("physical|mental|emotional|social|talk", reply.lower())
    return named[0] if named else ""


def _like(duet, text, wait):
    return replace(duet, who="chat", text=text, wait=wait, after_fold=False)
