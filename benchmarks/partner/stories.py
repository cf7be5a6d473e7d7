"""The fixed situations, played through Duet."""

import re
from itertools import cycle

from benchmarks.partner.player import Player
from duet.core.dice import Roll
from duet.core.game import Over
from duet.partner import bot
from duet.session import controls
from duet.session.plan import Plan, make_header
from duet.story import branches, library, reading
from duet.story.records import Head, Summary
from duet.story.story import Story


def begin(game, situations, model):
    plan = Plan(game, situations["seed"], turns=999, scenario=situations["scenario"])
    header, _ = make_header(plan, {"*": model})
    return Player(Story.create(library.new_path(header.title), header), model)


class Meetings:
    """A Still Moment in Nature. The player takes the worst odds and no rescues, to see misses."""

    def __init__(self, situations, model):
        self.situations, self.player = situations, begin("still-moment", situations, model)
        self.scenes = {dream: cycle(lines) for dream, lines in situations["scenes"].items()}
        self.replies = cycle(situations["replies"])
        self.for_chat = []
        for fact, _, _ in situations["facts"]:
            controls.pin(self.player.session, fact)

    @property
    def story(self):
        return self.player.session.story

    def play_until(self, turn):
        """Stops at the player's first own scene on or after that turn."""
        player = self.player
        while not isinstance(ask := player.ask, Over):
            state = self.story.head.state
            if ask.kind == "scene" and state.turn >= turn:
                return
            if ask.kind == "turn":
                dreams = [choice.id for choice in ask.fields[1].open]
                player.choose(dream=dreams[-1 - state.turn // 2 % min(len(dreams), 4)])
            elif ask.kind == "scene":
                line = next(self.scenes[state.trying.dream])
                self.for_chat.append((state.turn, ask.facts, line))
                player.write(line)
            elif ask.kind == "reply":
                player.write(next(self.replies))
            else:
                player.choose(**({"card": "stop"} if ask.kind == "card" else {}))

    def ask_about_facts(self, count):
        """Each question is undone, so that no answer helps the next."""
        player, results = self.player, []
        player.part = "facts"
        for _, question, wanted in self.situations["facts"][:count]:
            player.write(question)
            results.append(bool(re.search(wanted, player.samples[-1].text, re.IGNORECASE)))
            controls.undo(player.session)
            player.ask = player.session.advance()
        return results

    def skip_to(self, turn):
        """Prepare a long log with no model, from this story's own passages and summary."""
        story, session = self.story, self.player.session
        texts, summary = {}, story.summary()
        for node in story.passages:
            texts.setdefault(node.asked.passage.kind, []).append(reading.text_of(story, node))
        texts = {kind: cycle(each) for kind, each in texts.items()}
        with session.working():
            while story.head.state.turn < turn:
                need = story.head.need
                if isinstance(need, Roll):
                    story.play({"faces": need.faces(story.header.seed)}, "dice")
                    continue
                answer = bot.choose(need, story.header.seed, True) | {
                    "card": "stop",
                    "move": "roll",
                }
                by_model = need.seat not in session.people or need.kind == "resolution"
                if need.passage:
                    answer["text"] = next(texts[need.passage.kind])
                story.play(answer, "bot", session.models["*"].name if by_model else "")
            # About as much is left word for word as the model had on turn 10.
            words = summary.text if summary else story.header.scenario.premise
            story.note(Summary(through=story.passages[-18].step.id, text=words))
        self.player.ask = session.advance()

    def resume(self, model):
        path = self.story.path
        self.player.part = "resume"
        self.player.sit(Story.open(path), model)
        self.player.write(next(self.replies))
        branches.undo(self.story)


def play_quest(situations, model, actions):
    player, deeds = begin("one-page", situations, model), cycle(situations["deeds"])
    story, for_chat = player.session.story, []
    while not isinstance(ask := player.ask, Over):
        if ask.kind != "deed":
            player.choose()
        elif story.head.state.actions >= actions:
            break
        else:
            terrain = [c.name for c in ask.facts["standing"] if c.kind == "environmental"]
            deed = next(deeds).format(
                foe=ask.facts["scene"].foe, terrain=[*terrain, "way ahead"][0]
            )
            action = story.head.state.actions + 1
            player.write(deed)
            if getattr(player.ask, "kind", "") == "confirm":
                for_chat.append((action, ask.facts, deed))
    return player, for_chat


def make_calls(player, calls):
    """Whether the GM's call on each deed fits."""
    session, results = player.session, []
    first_deed = next(n for n in session.story.branch if getattr(n.need, "kind", "") == "deed")
    for deed, fitting in calls:
        with session.working():
            session.story.move_head(Head(to=first_deed.step.id, why="branch"))
            session.submit(session.head, {"text": deed})
            call = session.partner.answer(session.story.head.need, None).answer
        results.append((call["attribute"] if call["intent"] == "action" else "talk") in fitting)
    return results
