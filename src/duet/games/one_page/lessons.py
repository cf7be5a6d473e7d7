"""The rules, a line or two each. Screens, `duet rules` and teaching transcripts quote these."""

from duet.core.game import Lesson

LESSONS = {
    "attributes": Lesson(
        "Attributes",
        "One six-sided die for each of Physical, Mental, Emotional and Social gives its dice: "
        "three for 1–3, four for 4–5, five for a 6.",
    ),
    "scene": Lesson(
        "Complications",
        "Whatever is in the way is a complication: Environmental, Physical, Mental or Emotional. "
        "Its number is its cost: that many lucky breaks, or bonuses, remove it.",
    ),
    "deed": Lesson(
        "Saying what you do",
        "Say what your character does, in your own words. Talk and questions are free, and the "
        "GM never rolls.",
        "ruling",
    ),
    "call": Lesson(
        "The call",
        "Before the die is known, the GM names the attribute, the target and any gear that fits. "
        "The player may change the call afterwards, and the die stays as it fell.",
        "ruling",
    ),
    "action": Lesson("An action", "An action is one ten-sided die. Five or more works."),
    "harm": Lesson(
        "1–2: harm",
        "The action fails, and costs one die of the attribute used.",
        main=True,
        after=("success",),
    ),
    "complication": Lesson(
        "3–4: a complication",
        "The action fails, and the place gains a complication.",
        main=True,
        after=("success",),
    ),
    "success": Lesson(
        "5–7: success", "The character does what they tried, and earns no bonus.", main=True
    ),
    "bonus": Lesson(
        "8–9: a bonus",
        "The action works, and earns a bonus: a stroke of luck.",
        main=True,
        after=("success",),
    ),
    "ten": Lesson(
        "10: two bonuses", "The action works, and earns two bonuses.", main=True, after=("spend",)
    ),
    "spend": Lesson(
        "Spending",
        "Bonuses remove complications: one bonus for each point of a complication's cost.",
        main=True,
    ),
    "reroll": Lesson(
        "Rerolls",
        "Where an item or a skill fits, the player may reroll one die of the action.",
        main=True,
        after=("success", "complication"),
    ),
    "out": Lesson("Taken out", "When an attribute has no dice left, the character is taken out."),
    "recovery": Lesson("Recovery", "Lost dice come back between scenes."),
    "pool": Lesson(
        "How many dice",
        "With roll=single, an action is one die, and an attribute's dice are the strain it can "
        "take. With roll=pool, you roll all that it has left and keep the highest: far easier.",
        "ruling",
    ),
    "types": Lesson(
        "Types are labels",
        "Any attribute may be used against any type, and nothing modifies a roll. By the book a "
        "plain success removes nothing. The complication from a 3–4 is Environmental, of cost 1.",
        "ruling",
    ),
    "keeping": Lesson(
        "Keeping bonuses",
        "The player may split bonuses, pay toward a dearer complication, or keep them until the "
        "scene ends.",
        "ruling",
    ),
    "one-reroll": Lesson(
        "One reroll", "An action has at most one reroll, and the new die stands.", "ruling"
    ),
    "sitting-out": Lesson(
        "Sitting out",
        "Whoever is taken out misses the rest of the scene, and is back in the next.",
        "ruling",
    ),
    "pass": Lesson(
        "Passing",
        "A success gets past what it bears on: that stays in the story, and no longer bars the "
        "way. What cannot be passed falls only to bonuses.",
        "house",
    ),
    "scene-end": Lesson(
        "Goals",
        "A scene is won when its goal is met or nothing bars the way, and lost when it is out of "
        "reach or everyone is out. The players may withdraw. The story goes on "
        "from any of the three.",
        "house",
    ),
    "setback": Lesson(
        "Setbacks",
        "After a scene that was lost or left, the next one has one more complication.",
        "house",
    ),
    "named-harm": Lesson(
        "Named harm",
        "A harm gets a name and stays until the scene ends. Bonuses do not buy it off.",
        "house",
    ),
    "gear": Lesson("Gear", "A character starts with up to three items or skills.", "house"),
    "quest": Lesson(
        "The quest",
        "Scenes build to a finale, each within a budget of cost, and an epilogue follows.",
        "house",
    ),
    "momentum": Lesson(
        "Momentum",
        "A plain success against a complication that it cannot pass leaves it shaken. The "
        "next one pays a bonus toward it.",
        "house",
    ),
    "clue": Lesson(
        "Clues",
        "Looking, asking and talking find clues, with no roll. The journal keeps them.",
        "house",
    ),
    "turn": Lesson(
        "A turn of events",
        "When the heroes take the story elsewhere, the GM restates the goal and what is in the "
        "way. Undo takes it back.",
        "house",
    ),
    "loot": Lesson(
        "Gear comes and goes",
        "The story brings items, and takes them away. When a scene ends, a hero keeps six, or in "
        "a sequel twelve.",
        "house",
    ),
    "advantage": Lesson(
        "Advantages", "A scene that was won may remove a complication from the finale.", "house"
    ),
    "gm": Lesson(
        "A person as GM",
        "At any pause they may add or retire a complication, call for a roll, or close the scene.",
        "house",
    ),
    "stakes": Lesson(
        "Stakes",
        "The call says what a success would do: bear on one or two complications, or meet the "
        "goal. A success does all of it, and is never taken back.",
        "house",
    ),
    "easy": Lesson(
        "No roll",
        "What is easy needs no roll, and nor does a deduction that the player has made. It passes "
        "one complication, but never a foe's.",
        "house",
    ),
    "foe": Lesson(
        "Foes",
        "A plain success only weakens a foe, or whatever costs more than 1. Wear a foe halfway "
        "down, and one success can win the scene.",
        "house",
    ),
    "edge": Lesson(
        "Edges",
        "A discovery, an ally or a thing from an earlier scene pays one bonus against a foe, once, "
        "when a success brings it to bear.",
        "house",
    ),
    "behind": Lesson(
        "Left behind",
        "What the story has moved past is no longer in the way. A foe is never left behind.",
        "house",
    ),
    "trouble": Lesson(
        "Trouble", "What a 3–4 brings colours the scene, and need not be cleared.", "house"
    ),
    "head": Lesson(
        "Coming to a head",
        "After a scene's third failure, the next roll wins or loses it, at a price that is named "
        "first. Each further hero allows one more failure.",
        "house",
    ),
    "price": Lesson(
        "Prices last",
        "A roll at a head, a lost scene and being taken out each cost something for good. No later "
        "luck gives it back.",
        "house",
    ),
    "interlude": Lesson(
        "Between scenes",
        "Talk, rest and look round for as long as you like, with no dice. Then say where you go.",
        "house",
    ),
    "oracle": Lesson(
        "The oracle",
        "One six-sided die answers a yes-or-no question: 1 no, and; 2 no; 3 no, but; 4 yes, but; "
        "5 yes; 6 yes, and. It changes neither the board nor a later die.",
        "house",
    ),
}
