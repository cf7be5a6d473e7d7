"""The rules, a line or two each. Screens, `duet rules` and teaching transcripts quote these."""

from duet.core.game import Lesson

LESSONS = {
    "numbers": Lesson(
        "Numbers",
        "Dreams come in three Natures: Will, Hope and Fear. Each player deals them the numbers "
        "1, 2 and 3. The higher your number, the likelier that kind of Dream.",
    ),
    "dreams": Lesson(
        "Dreams",
        "A Dream is a small inner goal. Each turn, one character reaches for one from the row.",
    ),
    "either": Lesson(
        "Either character",
        "On any turn, either player may take either character. Numbers stay with the player, "
        "and cards with the character.",
    ),
    "scene": Lesson(
        "The scene",
        "Write a line or two in which the character reaches for the Dream. Nothing is wrong.",
    ),
    "reply": Lesson("The answer", "The other player answers as the other character."),
    "tipping": Lesson(
        "The tipping point",
        "Once the other has answered, the acting player may talk on, or call for the dice.",
        "ruling",
    ),
    "roll": Lesson(
        "The roll",
        "Roll two dice, and add your number for the Dream's Nature to the higher one. "
        "Six or more is positive.",
    ),
    "gain": Lesson(
        "A positive result",
        "The character takes the Dream's card, and the other player tells how it came true.",
    ),
    "miss": Lesson(
        "A miss",
        "The card stays in the row. The other player tells how the Dream is missing from the "
        "moment, and nothing worse happens.",
        main=True,
        after=("gain",),
    ),
    "result": Lesson(
        "Telling the result",
        "Whoever did not roll tells the result, through their own character and the world. "
        "They add no deed or speech for the acting character.",
        "ruling",
    ),
    "card": Lesson(
        "Using a card",
        "After a miss, a card that the character holds buys one more die, and the highest die so "
        "far counts. If that is still a miss, the card goes back to the row, and you may try "
        "another.",
        after=("miss",),
    ),
    "rescue": Lesson(
        "A rescue",
        "A card that turns a miss into a positive leaves the game for good.",
        main=True,
        after=("miss",),
    ),
    "abandonment": Lesson(
        "Abandonment",
        "While it is upright, you may flip this card instead of rolling. It counts as a six, but "
        "the character leaves, and the next turn begins a new day. It takes three turns to right "
        "itself.",
        main=True,
        after=("gain", "miss"),
    ),
    "refill": Lesson(
        "An empty row",
        "When a gain empties the row, the acting player returns one card to it, from the "
        "character who holds more.",
    ),
    "end": Lesson(
        "The end",
        "The game ends when only three Dreams are in play, or when the players agree. "
        "An epilogue follows.",
    ),
    "last-day": Lesson(
        "The last day",
        "When the row first empties, the players may agree on one more turn each, then the "
        "epilogue. If not, play goes on by the book.",
        "house",
    ),
    "days": Lesson(
        "Days pass", "A day has three turns at most, and then a new one begins.", "house"
    ),
    "in-play": Lesson(
        "Cards in play",
        "These are the row and both hands, so the sixth rescue ends the game. That scene's Dream "
        "is still gained, and the row is not refilled.",
        "ruling",
    ),
    "equal-hands": Lesson(
        "Equal hands", "A refill may then come from either, even the card just won.", "ruling"
    ),
    "abandonment-timing": Lesson(
        "When to abandon",
        "Abandonment replaces the roll, so it cannot follow a miss. Flipped on turn 1, it is back "
        "on turn 5. The other player tells the result, then the acting player tells the exit.",
        "ruling",
    ),
    "closing": Lesson(
        "Closing",
        "A turn that has begun is finished first. Each player tells a part of the epilogue.",
        "ruling",
    ),
    "callback": Lesson(
        "Cards remember",
        "A card keeps a line on how it was won, and the story calls back to it when it is used.",
        "house",
    ),
    "keep": Lesson(
        "Keeping a character",
        "With the option keep=NAME, you always play that character, and your partner the other.",
        "house",
    ),
    "care": Lesson(
        "Care",
        "The two at the pond are young. Nothing sexual, ever, and no romance unless you start it.",
        "house",
    ),
}
