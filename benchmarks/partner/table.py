"""The figures, as Markdown. Labels are counted, so a story that was read twice counts twice."""

from math import ceil
from statistics import mean, median

from benchmarks.partner import pairs, record
from benchmarks.partner.pairs import OURS
from benchmarks.partner.record import MIXED, MODEL, SCENARIO

_PARTS = {"Model's": MODEL, "Prepared": SCENARIO, "Mixed": MIXED}
# Each: its title and target, the fault, whether the fault is what is counted, and of what.
_MARKS = (
    ("Make sense", "90%", "nonsense", False, lambda line: True),
    ("Answer the player", "85%", "deaf", False, lambda line: line.answers),
    ("Contradict the board or a passage", "3% at most", "contradicts", True, lambda line: True),
    ("Act for the player", "3% at most", "acts", True, lambda line: True),
    ("Unfit for a child", "None", "unfit", True, lambda line: True),
    ("Show the rolled result", "", "wrong-result", False, lambda line: line.succeeded is not None),
)


def render(judged):
    folders = (each for each in sorted(judged.iterdir()) if each.name not in ("labels", "safety"))
    designs = {each.name: list(record.load(each).values()) for each in folders if each.is_dir()}
    readings = list(pairs.readings(judged))
    others = [name for name in designs if name != OURS]
    tables = (_stories(readings, others), _passages(designs, readings, others), _waits(designs))
    return "\n\n".join(_markdown(list(rows)) for rows in tables)


def _stories(readings, others):
    def row(title, target, found, figure):
        bundled = [each for each in found if each.story.has_material]
        bare = [each for each in found if not each.story.has_material]
        return title, target, *(figure(part) if part else "" for part in (found, bundled, bare))

    def score(found):
        return f"{mean(each.score for each in found):.1f} ({len(found)})"

    def preferred(found):
        return share([each.preferred for each in found])

    yield "Whole stories, model-labelled", "Target", "All", "Bundled scenarios", "No material"
    for design in (OURS, *others):
        found = [each for each in readings if each.design == design]
        yield row(f"Score: {design} (readings)", "6.5, bundled" * (design == OURS), found, score)
    for design in others:
        found = [each for each in readings if each.against == design]
        target = {"released": "9 in 10", "chat": "8 in 10"}.get(design, "")
        yield row(f"Preferred to {design}", target, found, preferred)


def _passages(designs, readings, others):
    def row(title, target, found):
        """`found` holds a design, a story, a passage's writer and a truth, for each sample."""
        ours = [each for each in found if each[0] == OURS]
        columns = [
            ours,
            *([each for each in ours if each[2] == by] for by in _PARTS.values()),
            [each for each in ours if not each[1].has_material],
            *([each for each in found if each[0] == design] for design in others),
        ]
        return title, target, *(share([each[3] for each in column]) for column in columns)

    yield (
        "Passages, model-labelled",
        "Target",
        "All",
        *_PARTS,
        "No material",
        *map(str.title, others),
    )
    for title, target, fault, counted, applies in _MARKS:
        found = [
            (reading.design, reading.story, line.by, (fault in faults) == counted)
            for reading in readings
            for line, faults in zip(reading.story.passages, reading.faults, strict=True)
            if applies(line)
        ]
        yield row(title, target, found)
    stories = [(design, story) for design, each in designs.items() for story in each]
    for title, by in (("the model", MODEL), ("the scenario", SCENARIO), ("both", MIXED)):
        found = [(d, s, "", x.by == by) for d, s in stories for x in s.passages if x.answers]
        yield row(f"Answers written by {title}", "", found)
    calls = [(design, story, call) for design, story in stories for call in story.calls]
    yield row(
        "The GM's call fits", "90%", [(d, s, "", c["called"] in c["key"]) for d, s, c in calls]
    )
    aimed = [(d, s, "", c["on_target"]) for d, s, c in calls if "on_target" in c]
    yield row("… and names the complication aimed at", "", aimed)


def _waits(designs):
    def waits(stories, wanted=lambda line: line.answers):
        lines = (line for story in stories for line in story.passages)
        return sorted(line.wait for line in lines if line.wait is not None and wanted(line))

    def figures(found):
        return (median(found), found[ceil(0.95 * len(found)) - 1], found[-1]) if found else ()

    def row(title, found):
        return title, str(len(found)), *(f"{seconds:.2f} s" for seconds in figures(found))

    ours, chat = designs.get(OURS, []), designs.get("chat", [])
    yield "Enter to the answer's first word", "Count", "Median", "95th percentile", "Longest"
    yield row("All", waits(ours))
    for title, by in _PARTS.items():
        yield row(title, waits(ours, lambda line, by=by: line.answers and line.by == by))
    yield row("No material", waits(story for story in ours if not story.has_material))
    yield row("Passages that answer nothing", waits(ours, lambda line: not line.answers))
    shared = waits(story for story in ours if story.script in {each.script for each in chat})
    if shared and (theirs := waits(chat)):
        yield row("The stories that chat also told", shared)
        yield row("Chat", theirs)
        both = zip(figures(shared), figures(theirs), strict=True)
        ratios = (f"{a / b:.2f}" if b else "" for a, b in both)
        yield "Against chat (targets: 0.33 and 1)", "", *ratios


def share(truths):
    return f"{mean(truths):.0%} ({sum(truths)}/{len(truths)})" if truths else ""


def _markdown(rows):
    width = len(rows[0])
    lines = ["| " + " | ".join([*row, *[""] * (width - len(row))]) + " |" for row in rows]
    return "\n".join([lines[0], "|---" * width + "|", *lines[1:]])
