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
        "Whatever resists is a complication: Environmental, Physical, Mental or Emotional. "
        "Its cost is the number of bonuses that remove it.",
    ),
    "deed": Lesson(
        "Saying what you do",
        "Say what your character does, in your own words. Talk and questions are free, and the "
        "GM never rolls.",
        "ruling",
    ),
    "call": Lesson(
        "The call",
        "Before a roll, the GM names the attribute, the target and any gear that fits. "
        "The player may overrule it.",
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
        "10: two bonuses", "The action works, and earns two bonuses.", main=True, after=("bonus",)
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
        "Any success aimed at an Environmental complication gets past it. The other types fall "
        "only to bonuses.",
        "house",
    ),
    "scene-end": Lesson(
        "Goals",
        "A scene is won when every complication is removed or passed, and lost when everyone is "
        "out. The players may withdraw. The story goes on from any of the three.",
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
        "A plain success against a complication that is not Environmental leaves it shaken. The "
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
        "way. The cost still owed stays the same. Undo takes it back.",
        "house",
    ),
    "loot": Lesson(
        "Gear comes and goes",
        "A hero may carry six items. Victories and clues bring them, and a lost scene costs one.",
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
    "oracle": Lesson(
        "The oracle",
        "One six-sided die answers a yes-or-no question: 1 no, and; 2 no; 3 no, but; 4 yes, but; "
        "5 yes; 6 yes, and. It changes neither the board nor a later die.",
        "house",
    ),
}
