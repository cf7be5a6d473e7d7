"""A small model's part in answering a person, and how little is left for it to read at Enter."""

from dataclasses import replace
from os.path import commonprefix

import pytest
from partner.playing import Scripted, idle, play, play_to, say, text_of

from duet import scenarios
from duet.core.ask import MOVE, WRITE
from duet.core.game import Over
from duet.llm.types import Abilities
from duet.story import reading

TERSE = ["why zebras", "juggle plums", "lick it", "polka", "bribe with marbles", "got zinc?"]


class Caching(Scripted):
    """Notes how much of each prompt was not in its slot, as a built-in model would."""

    def __init__(self):
        super().__init__(context=4096, small=True, free=True, hears=True)
        self.slots, self.unread = {}, []

    def _read(self, request):
        text, held = text_of(request), self.slots.get(request.slot, "")
        self.slots[request.slot] = text
        return text[len(commonprefix([text, held])) :]  # noqa: RUF071

    def warm(self, request, cancel):
        self._read(request)

    def complete(self, request, watcher, cancel, spend):
        self.unread.append(self._read(request))
        return super().complete(request, watcher, cancel, spend)


@pytest.mark.parametrize(
    ("game", "name"),
    [("still-moment", "pond"), ("still-moment", ""), ("one-page", "dragon"), ("one-page", "")],
)
def test_only_the_player_s_words_are_left_to_read_however_few_they_are(sit, game, name):
    model, left = Caching(), []
    story = {"scenario": scenarios.load(game, name)} if name else {"premise": "Owls rule."}
    session = sit(game, model, brisk=True, **story)
    while len(left) < len(TERSE) and not isinstance(ask := session.advance(), Over):
        idle(session)
        if (
            not ask.passage
            or ask.kind == "resolution"
            or (ask.kind == "more" and len(left) % 3 == 0)
        ):
            session.submit(session.head, {"text": "ok"} if ask.passage else {})
            continue
        words, model.unread = TERSE[len(left)], []
        session.submit(session.head, {MOVE: WRITE, "text": words})
        session.advance()
        left.append([text for text in model.unread if words in text])
    assert all(left) and len(left) == len(TERSE)
    for words, (text, *_) in zip(TERSE, left, strict=True):
        before, _, result = text.partition(words)
        assert len(before) < 12 and len(result) < 50


def told(session):
    return session.story.notes.telling(session.story.passages[-1].step)


def act(sit, model, words):
    session = sit("one-page", model, scenario=scenarios.load("one-page", "dragon"), typed_dice=True)
    play_to(session, "deed")
    say(session, words)
    play_to(session, "dice")
    session.submit(session.head, {"faces": "5"})
    play(session, lambda ask: ask.kind in ("deed", "interlude"))
    return told(session)


def test_an_attempt_that_was_foreseen_is_shown_at_once_and_any_other_is_answered_first(sit):
    model = Scripted(small=True, hears=True)
    foreseen = act(sit, model, "I shoot the wolf")
    assert foreseen.prepared and not foreseen.text and not model.narrations
    other = act(sit, model, "I tackle the wolf and roll her in my zebra blanket")
    assert other.text and other.prepared and "clips the wolf's ear" not in other.prepared
    assert text_of(model.narrations[0]).endswith("zebra blanket\n(It works.)")


def test_a_model_that_prefers_prepared_words_uses_those_that_fit_and_is_the_gm_otherwise(sit):
    model = Scripted(hears=True)
    model.abilities = replace(Abilities(), prefers_prepared=True)
    foreseen = act(sit, model, "I shoot the wolf")
    assert foreseen.prepared and not foreseen.text and not model.requests
    other = act(sit, model, "I tackle the wolf and roll her in my zebra blanket")
    call, telling = model.requests
    assert call.schema and other.text and not other.prepared
    assert scenarios.load("one-page", "dragon").premise.split(".")[0] in text_of(telling)


def test_last_words_are_answered_before_a_prepared_ending(sit):
    model = Scripted(small=True, hears=True)
    session = sit("one-page", model, scenario=scenarios.load("one-page", "dragon"))
    while play_to(session, "deed") and not session.story.head.state.in_finale:
        session.submit(session.head, {MOVE: "withdraw"})
    session.submit(session.head, {MOVE: "withdraw"})
    play_to(session, "interlude")
    session.submit(session.head, {MOVE: WRITE, "text": "I go home with the ZBELL"})
    session.advance()
    assert "ZBELL" in text_of(model.narrations[-1])
    assert told(session).text and told(session).prepared
    assert reading.text_of(session.story, session.story.passages[-1]).startswith("Passage")
