"""From what was asked for to a batch, and the stories in it."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from duet.core.text import counted
from duet.games.registry import GAMES
from duet.home import settings
from duet.partner.preview import check_templates
from duet.session.batch import cores, search
from duet.session.batch.self_play import Batch
from duet.session.plan import Plan, make_header
from duet.story.records import Header


def prepare(
    batch: Batch, plan: Plan, count: int, jobs: int | None
) -> tuple[Batch, Header, list[str]]:
    """The batch as it can be run, its first story, and what the player should be told."""
    check_templates()
    saved = settings.load()
    first, notices = make_header(plan, batch.models)
    models = list(dict.fromkeys(batch.models.values()))
    batch = replace(batch, jobs=jobs or 1, keep_out=saved.keep_out, replies=saved.prepared_replies)
    if not models and count >= cores.WORTH_IT:
        jobs = min(jobs or count, cores.available())
        batch = replace(batch, jobs=jobs, processes=jobs > 1)
    elif batch.jobs > 1 and not all(model.abilities.parallel_use for model in models):
        batch = replace(batch, jobs=1)
        notices.append("The built-in model plays one session at a time. --jobs needs a server.")
    notices += (f"Playing with {model.description}." for model in models)
    if not models:
        notices.append(
            "No model: the sessions have dice and choices, without prose but the scenario's own."
        )
    return batch, first, notices


def headers(first: Header, count: int, say: Callable[[str], None]) -> Iterator[Header]:
    if not first.scripted:
        yield from (first.model_copy(update={"seed": first.seed + n}) for n in range(count))
        return
    for _, found in zip(range(count), search.teaching_games(first), strict=False):
        header = found.header
        turns = counted(header.turns or 0, GAMES[header.game].study.unit)
        say(
            f"Found seed {header.seed}: its dice show the main rules in {turns}"
            + ("." if found.in_order else ", though no seed gave them in a learner's order.")
        )
        yield header
