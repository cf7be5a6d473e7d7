"""Twenty facts, planted over two evenings of five and asked after in the fifth.

python benchmarks/twenty_facts.py [--base-url URL --model NAME] [--context N] [--game GAME]
                                  [--real-from EVENING] [--together N] [--turns N]

It prints each question with its fact and the answer, for grading, and whether the fact's own word
was in the prompt. A mock plays the evenings before `--real-from`, and all of them without a
server. The mock keeps no true journal, so recall then rests on the player's words alone.
"""

import argparse
import os
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

sys.path.remove(str(Path(__file__).parent))  # This folder has a `partner` too.
sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from partner.playing import Screen, Scripted, text_of, writes

from duet.core.game import Over
from duet.core.text import has_words
from duet.session.models import ModelOptions
from duet.session.plan import Plan, make_header, sequel_to
from duet.session.session import Session
from duet.story import library, reading
from duet.story.story import Story

PREMISES = {
    "one-page": "I am Ines Varga, a river pilot of forty, and the Lamport ferry has not come home.",
    "still-moment": "Ines, a river pilot, and Odo, a lock-keeper, both forty, wait out a flood.",
}
# What the player says, how they ask after it, and the word that a right answer turns on.
FACTS = (
    ("My mare is called Juniper.", "what's my horse called?", "Juniper"),
    ("My sister Wilhelmina keeps bees.", "sister's name?", "Wilhelmina"),
    ("I was born in Tarnwick.", "where am I from?", "Tarnwick"),
    ("i can't stand parsnips.", "what food do I hate?", "parsnips"),
    ("I owe the chandler forty-one shillings.", "how much is my debt?", "forty-one"),
    ("I got this scar from a swan.", "my scar?", "swan"),
    ("My first boat was the Marigold.", "first boat?", "Marigold"),
    ("I keep the spare key in a teapot.", "where's the spare key", "teapot"),
    ("My father played the bassoon.", "dad's instrument?", "bassoon"),
    ("i'm afraid of moths.", "what scares me?", "moths"),
    ("Our password will be quince.", "the password?", "quince"),
    ("I bury a thimble under the alder.", "what did I bury?", "thimble"),
    ("My birthday is in February.", "my birthday?", "February"),
    ("Old Pettigrew taught me the river.", "who was my teacher?", "Pettigrew"),
    ("I painted my front door ochre.", "colour of my door?", "ochre"),
    ("I promise to bring back a marzipan pig.", "what did I promise?", "marzipan"),
    ("My cat has only three legs, and answers to Admiral.", "cat's name", "Admiral"),
    ("I lost my ring at Gannet Weir.", "where'd the ring go?", "Gannet"),
    ("i take my tea with treacle.", "how do I like my tea?", "treacle"),
    ("My lucky number is 73.", "lucky number?", "73"),
)
ANSWERED = ("deed", "interlude", "scene", "reply", "tipping")
IDLE = (
    "I look over the boat and the river, and ask what news there is.",
    "I make tea, think of my sister, and lock the door behind me.",
)


def in_groups(texts, size):
    return [" ".join(texts[at : at + size]) for at in range(0, len(texts), size)]


def evening(plan, model, lines):
    """Returns the story and, for each line, all that was sent and told before the next."""
    header, sent, marks = make_header(plan, {"*": model})[0], [], []
    complete = model.complete

    def watched(request, *rest):
        sent.append(text_of(request) if request.speaker else "")
        return complete(request, *rest)

    model.complete = watched
    story = Story.create(library.new_path(header.title), header)
    session = Session(story, {"*": model}, Screen(), brisk=True)
    session.consent.agree(notice.text for notice in session.unagreed())
    try:
        while not isinstance(ask := session.advance(), Over):
            takes_words = ask.passage and (writes(ask) or ask.kind == "interlude")
            if not takes_words or ask.kind == "epilogue" or len(marks) > len(lines):
                session.submit(session.head, {})
                continue
            if ask.kind not in ANSWERED:
                session.submit(session.head, {"text": "I nod.", "move": "write"})
                continue
            if marks and not any(sent[marks[-1][0] :]):
                marks.pop()  # Nobody answered, so it is said again.
            marks.append((len(sent), len(story.passages) + 1))
            if len(marks) > len(lines):
                session.end()
            else:
                session.submit(session.head, {"text": lines[len(marks) - 1], "move": "write"})
    finally:
        session.close()
    told = [reading.text_of(story, node) for node in story.passages]
    ends = [*((calls, at - 1) for calls, at in marks[1:]), (len(sent), len(told))]
    spans = list(zip(marks, ends, strict=True))[: len(lines)]
    if len(spans) < len(lines):
        print(f"The story ended after {len(spans)} of its {len(lines)} lines.", file=sys.stderr)
    return story, [
        (next(filter(None, sent[a[0] : b[0]]), ""), "\n".join(told[a[1] : b[1]])) for a, b in spans
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--base-url")
    parser.add_argument("--model")
    parser.add_argument("--context", type=int, default=32768)
    parser.add_argument("--game", default="still-moment", choices=PREMISES)
    parser.add_argument("--real-from", type=int, default=1, help="the first evening not mocked")
    parser.add_argument("--together", type=int, default=2, help="questions in one move")
    parser.add_argument("--turns", type=int, default=24, help="at most, in an evening")
    options = parser.parse_args()
    said, asked, _ = zip(*FACTS, strict=True)
    questions = [f"Do you remember? {each}" for each in in_groups(asked, options.together)]
    script = (in_groups(said[:10], 4), in_groups(said[10:], 4), IDLE[:1], IDLE[1:], questions)
    flags = ModelOptions(options.model, options.base_url, options.context)
    os.environ["DUET_HOME"] = home = tempfile.mkdtemp(prefix="twenty-facts-")
    keep = {"keep": "first"} if options.game == "still-moment" else {}
    plan = Plan(game=options.game, premise=PREMISES[options.game], options=keep)
    for number, lines in enumerate(script, 1):
        real = options.base_url and number >= options.real_from
        model = flags.choose()["*"] if real else Scripted()
        story, answers = evening(replace(plan, seed=number, turns=options.turns), model, lines)
        plan = sequel_to(story)
        print(f"Evening {number}: {story.title}", file=sys.stderr)
    reached = 0
    for at, (prompt, answer) in enumerate(answers):
        print(f"\n## {questions[at]}")
        for fact, _, word in FACTS[at * options.together :][: options.together]:
            reached += (there := has_words(prompt, word))
            print(f"- {fact} ({'in' if there else 'NOT IN'} the prompt)")
        print(f"\n{answer}")
    print(f"\n{reached} of {len(FACTS)} reached the prompt. The stories are in {home}.")


if __name__ == "__main__":
    main()
