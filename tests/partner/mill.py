"""Play in the two small prepared scenarios, in which a move is worded as its example is."""

from export.reading import every_export
from games.table import prepared
from partner.playing import TELLTALE, Scripted, play, say

from duet.session import controls
from duet.story import reading
from duet.story.journal import journal

TRACKS, WEDGE = "Whose footprints cross the mud?", "Anything jammed underneath?"
VAULT, WRESTLE, BRIBE = "I vault nimbly", "I wrestle barehanded", "I offer silver coins"
ORCHARD, WEATHER = "Sneak round through orchard", "Lovely weather today"
CALL = {"intent": "action", "attribute": "physical", "target": "c1", "gear": "none"}
PLAIN = {"stakes": "step", "also": "none"}


def small(**more):
    return Scripted(small=True, hears=True, **more)


def to(session, *kinds):
    return play(session, lambda ask: ask.kind in kinds)


def at_the_mill(sit, model, **plan):
    session = sit(
        "one-page", model, **{"scenario": prepared("one-page"), "typed_dice": True, **plan}
    )
    to(session, "deed")
    return session


def at_the_ferry(sit, model, **plan):
    """The person is Ada, and the partner Ben."""
    plan = {"scenario": prepared("still-moment"), "options": {"keep": "ada"}, **plan}
    return sit("still-moment", model, typed_dice=True, **plan)


def answer(session, kind, **fields):
    assert to(session, kind).kind == kind
    session.submit(session.head, fields)


def talk(session, words):
    """The telltale words that the answer brings to the screen."""
    say(session, words)
    mark = len(session.story.branch)
    session.advance()
    return shown(session, mark)


def act(session, words, face, **call):
    say(session, words)
    mark = len(session.story.branch)
    answer(session, "confirm", **{"move": "roll", "gear": "none", **PLAIN, **call})
    answer(session, "dice", faces=str(face))
    to(session, "deed", "watch")
    return shown(session, mark)


def shown(session, start=0):
    """The telltale words that the scenario has put on the screen, in order."""
    beats = reading.beats(session.story, start)
    return [word for beat in beats if beat.type != "prose" for word in TELLTALE.findall(beat.text)]


def in_view(session):
    """All that a player can be shown just now, or can export."""
    story, need = session.story, session.story.head.need
    parts = [
        *every_export(story),
        session.transcript.read_text("utf-8"),
        repr((story.game.board(story.head.state), journal(story), controls.recap(session))),
        repr((getattr(need, "question", ""), getattr(need, "shown_fields", ()))),
        repr(controls.ideas(session)),
        controls.out_of_character(session, "What is really going on?"),
    ]
    return set(TELLTALE.findall("\n".join(parts)))
