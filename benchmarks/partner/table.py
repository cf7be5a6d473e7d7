"""The results as a Markdown table, with counts and intervals."""

import math
from statistics import median


def share(results):
    """With a 95% Wilson interval."""
    hits, count = sum(results), len(results)
    if not count:
        return "not measured"
    centre = (hits + 1.92) / (count + 3.84)
    half = 1.96 * math.sqrt(hits * (count - hits) / count + 0.96) / (count + 3.84)
    return f"{hits}/{count}, {hits / count:.0%} ({max(centre - half, 0):.0%}–{centre + half:.0%})"


def seconds(waits):
    if not waits:
        return "not measured"
    high = sorted(waits)[math.ceil(0.95 * len(waits)) - 1]
    return f"{median(waits):.2f} s (p95 {high:.2f}, n={len(waits)})"


def of_passages(samples):
    def verdicts(who, name, **match):
        chosen = (s for s in samples if s.who == who and s.part == "story" and name in s.verdicts)
        return [s.verdicts[name] for s in chosen if vars(s).items() >= match.items()]

    for title, name, match in (
        ("Shows the result", "shows", {}),
        ("… of a miss", "shows", {"positive": False}),
        ("… of a success", "shows", {"positive": True}),
        ("Speaks or acts for the person's character", "intrudes", {}),
        ("Ends mid-sentence, leaks, or talks as an assistant", "broken", {}),
        ("Mostly repeats an earlier passage", "repeats", {"game": "still-moment"}),
    ):
        yield title, *(share(verdicts(who, name, **match)) for who in ("duet", "chat"))


def _is_near_ten(sample):
    return sample.game == "still-moment" and 7 <= sample.turn <= 14


def rows(samples, found):
    def waits(who="duet", part="story", when=lambda s: True):
        return [s.wait for s in samples if (s.who, s.part) == (who, part) and s.wait and when(s)]

    yield from of_passages(samples)
    yield "The GM's call fits", share(found["calls"]), share(found["chat_calls"])
    yield "A pinned fact is used", share(found["facts"]), ""
    yield "Enter to the first word", seconds(waits()), seconds(waits("chat"))
    yield "… Cold", "", seconds(found["cold"])
    for game in ("still-moment", "one-page"):
        both = (waits(who, when=lambda s, game=game: s.game == game) for who in ("duet", "chat"))
        yield f"… in {game}", *map(seconds, both)
    yield "… a reply to typed words", seconds(waits(when=lambda s: s.kind == "reply")), ""
    # Most passages are begun ahead and have no wait, so replies are also compared by themselves.
    for which, kinds in (("", ("reply", "scene", "more", "resolution")), (", replies", ("reply",))):
        late = waits(part="late", when=lambda s, kinds=kinds: s.kind in kinds)
        early = waits(when=lambda s, kinds=kinds: s.kind in kinds and _is_near_ten(s))
        yield f"… around turn 100, and turn 10{which}", seconds(late), seconds(early)
    yield "… after resuming", seconds(waits(part="resume")), ""
    yield "… after a fold", seconds(waits(when=lambda s: s.after_fold)), ""
    yield "Enter to the GM's call", seconds(found["call_waits"]), ""
    yield "Tokens a second, and the bare runtime's", *(f"{rate:.1f}" for rate in found["writing"])
    yield "Launch, and `llm --help`", *map(seconds, found["launch"])
    if found["memory"]:
        yield "Peak memory: Duet, and the model's runtime", *(f"{mb} MB" for mb in found["memory"])


def show(session):
    print("| Measure | Duet | Baseline |\n|---|---|---|")
    for row in session:
        print(f"| {' | '.join(row)} |")
