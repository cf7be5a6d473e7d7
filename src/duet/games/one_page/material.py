"""Which of a quest's prepared lines suit each moment."""

from collections.abc import Iterable

from duet.core.dice import shuffled
from duet.core.material import Alternatives, Line, Material, PreparedReply, any_of
from duet.games.one_page.pieces import Action
from duet.games.one_page.scenario import ENDINGS, Attempt, Clue, Obstacle
from duet.games.one_page.state import State

AFTERMATH = "aftermath"
_NOTHING = Obstacle(name="")


def clue_id(clue: Clue) -> str:
    return f"clue/{clue.name}"


def for_moment(state: State, cue: Action | None) -> Material:
    if state.phase == "scene":
        eased = tuple((Line(each.eased),) for each in state.eased)
        setback = tuple((Line(c.prepared.appears),) for c in state.standing if c.prepared)
        opening = (_mixed(state, state.scene.opening),)
        lines = (opening, eased, setback) if state.scene.opening else ()
        return Material(lines, "read", bridged=bool(state.results), secrets=_secrets(state))
    if state.phase == "deed" and cue:
        return _ideas(state, cue)
    if state.phase == "talk":
        return _answer(state, state.doing)
    if state.phase in ("describe", "resolution"):
        return _result(state, state.doing)
    if state.phase == "aftermath":
        return Material(_closing(state), "read")
    if state.phase == "epilogue":
        return _ending(state)
    return Material(secrets=_secrets(state) if state.phase in ("prepare", "setup", "turn") else ())


def attempts(state: State) -> tuple[Attempt, ...]:
    return (*state.scene.attempts, *(state.turn.attempts if state.turn else ()))


def aftermath(state: State) -> str:
    """What is so once the scene is over."""
    field = ENDINGS.get(state.result)
    return (getattr(state.turn, field, "") or getattr(state.scene, field)) if field else ""


def _closing(state: State) -> tuple[tuple[Alternatives, ...], ...]:
    """The scenario's line for its price is no use where the GM named another."""
    paid = state.scene.paid if state.owes and state.owes == state.scene.price else ""
    return ((Line(paid),),), ((Line(aftermath(state), AFTERMATH),),)


def _ideas(state: State, cue: Action) -> Material:
    """A deed that is written for a hero is best one that the scenario has an answer to."""
    target = state.complication(cue.target)
    suited = (
        next((move for move in each.when if move.startswith("I ")), "")
        for each in attempts(state)
        if target and (each.target, each.attribute) == (target.name, cue.attribute)
    )
    return Material(((_mixed(state, suited),),), "notes")


def _answer(state: State, action: Action) -> Material:
    secrets = _secrets(state)
    if action.intent == "turn":
        return Material((((Line(state.turn.opening),),),) if state.turn else (), secrets=secrets)
    if action.intent in ("leave", "lost"):
        return Material(_closing(state), secrets=secrets)
    if clue := _clue(state, action):
        lines = (((Line(clue.text or clue.note, clue_id(clue)),),),)
        return Material(lines, "instead" if clue.text else "notes", secrets=secrets)
    replies = state.scene.replies_due(state.past, state.between)
    due = tuple(PreparedReply(r.to, r.say) for r in replies)
    return Material(replies=due, answers="interlude" if state.between else "deed", secrets=secrets)


def _clue(state: State, action: Action) -> Clue | None:
    return next((clue for clue in state.findable if clue.name == action.clue), None)


def _result(state: State, action: Action) -> Material:
    target, scene, means = state.complication(action.target), state.scene, action.attribute
    ready = (target.prepared if target else None) or _NOTHING
    attempted = (bool(action.faces) or action.intent == "easy") and state.deed is not None
    fails = bool(action.faces) and max(action.faces) <= 4
    lines: tuple[tuple[str, ...], ...]
    if fails:
        harms = (harm.text for harm in scene.harms if harm.name == action.named)
        hazards = (each.appears for each in scene.hazards if each.name == action.named)
        out = scene.taken_out.after(means) if state.hero.out else ()
        lines = (ready.bites.after(means), (*harms, *hazards), out)
    else:
        touched = (
            state.complication(each) for each in dict.fromkeys((*action.targets, *action.paid))
        )
        falls = ((c.prepared.falls,) for c in touched if c and c.prepared and not c.stands)
        lines = (ready.gives.after(means) if target and target.stands else (), *falls)
    clue = _clue(state, action) if state.rules.stakes and not fails else None
    found = (Line(clue.text or clue.note, clue_id(clue)),) if clue else ()
    # What this very deed has overcome was still there when it was tried.
    undone = {c.name for c in state.complications if c.id in (*action.targets, *action.paid)}
    behind = (c.prepared for c in state.complications if c.behind and c.prepared)
    with_them = (each.name for each in behind if undone.intersection(each.until))
    before = state.past - {*undone, *with_them}
    replies = tuple(
        PreparedReply(each.when, each.fails if fails else each.works)
        for each in attempts(state)
        # A way to beat a foe has its answer whichever of the foe's complications is left.
        if target and (each.target == target.name or (each.wins and target.foe))
        if attempted and each.attribute == means and each.is_due(before)
    )
    return Material(
        (tuple(map(any_of, lines)), (found,), *_closing(state)),
        "after" if attempted and not action.cued else "instead",
        replies=replies,
        answers="deed",
        secrets=_secrets(state),
    )


def _ending(state: State) -> Material:
    endings = state.quest.endings
    text = {"won": endings.won, "lost": endings.lost}.get(state.result, endings.unfinished)
    played = zip(state.route, state.results, strict=False)
    afterwards = tuple((Line(scene.afterwards),) for scene, result in played if result == "won")
    if text:
        return Material((((Line(text),),), afterwards), parting=True)
    return Material((((Line(state.quest.truth),),),) if state.result == "won" else (), "notes")


def _secrets(state: State) -> tuple[str, ...]:
    told = state.action.clue if state.action else ""
    clues = (clue.note for clue in state.scene.clues if clue.name not in (*state.found, told))
    return tuple(filter(None, (state.quest.truth, *clues)))


def _mixed(state: State, lines: Iterable[str]) -> Alternatives:
    return any_of(shuffled(tuple(lines), state.setup.seed, "line", len(state.results)))
