"""`duet verify`."""

from duet.cli.options import StoryArgument

_MOST_NAMED = 12


def verify(story: StoryArgument = None) -> None:
    """Check that every move was legal, and every die came from the seed."""
    from duet.core.text import counted, listed, one_line
    from duet.story import library
    from duet.story.verify import verify as replay

    path = library.find(story)
    report = replay(path)
    steps, branches = counted(report.steps, "step"), counted(report.branches, "branch", "branches")
    print(f"{one_line(path.stem)} holds: {steps} on {branches}, and every move is legal.")
    print(f"{counted(report.rolled, 'roll')} came from seed {report.seed}.")
    if typed := report.typed:
        more = [f"{len(typed) - _MOST_NAMED} more"] if len(typed) > _MOST_NAMED else []
        where = listed([*map(str, typed[:_MOST_NAMED]), *more])
        print(
            f"{counted(len(typed), 'roll')} of real dice, typed in, cannot be checked: "
            f"{'step' if len(typed) == 1 else 'steps'} {where}."
        )
    if report.torn:
        print("The last line was cut short while it was being saved, and is not counted.")
