import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from duet.llm import clean

DIRTY = [
    ("<think>Plan.\nJason: no</think>\n\nThe pond is still.", "The pond is still."),
    ("<think>\n\n</think>\n\nThe pond is still.", "The pond is still."),
    ("[THINK]Plan.[/THINK]The pond is still.", "The pond is still."),
    ("The pond<Thinking>hm</Thinking> is still.<think>And", "The pond is still."),
    ("<|channel>thought\nPlan.<channel|>The pond is still.", "The pond is still."),
    (
        "<|channel|>analysis<|message|>Plan.<|end|><|start|>assistant"
        "<|channel|>final<|message|>The pond is still.<|return|>",
        "The pond is still.",
    ),
    ("<|im_start|>assistant\nIt rains.<|im_end|>\n<|im_start|>user\nMore.", "It rains."),
    ("<s>It rains.</s>[INST] Go on", "It rains."),
    ("It rains.<end_of_turn>", "It rains."),
    ("It \x1b[31mrains\x1b[0m.\x07", "It rains."),
    ("Sure! Here's the next scene:\n\nIt rains.", "It rains."),
    ("Certainly! Here is a short passage for you. It rains.", "It rains."),
    ("Here is my narration:\n\n---\n\n**Samantha:** It rains.", "It rains."),
    ("Samantha: It rains.\nSamantha (softly): It stops.", "It rains.\nIt stops."),
    ("**Samantha Reed**: *She nods.*", "*She nods.*"),
    ("Narrator: It rains.", "It rains."),
    ('It rains. Jason: "So it does."', "It rains."),
    ("Jason: It rains.", ""),
    ("...", ""),
    *(
        (f"It rains.\n\n{label} I run.\nIt stops.", "It rains.")
        for label in (
            *("Jason:", "JASON:", "jason :", "**Jason:**", "**Jason**:", "*Jason*:", "> Jason:"),
            *("- Jason:", "[Jason]", "[Jason]:", "<Jason>", "Jason>", "Jason (quietly):"),
            *("Jason：", "【Jason】", "### Jason\n", "**Jason**\n", "JASON\n", 'Jason — "'),
            *("Jason Hale:", "Jason's turn:", "User:", "### Human:"),
        )
    ),
]
CLEAN = [
    "Jason looks up, and Samantha smiles.",
    "Jason's hand is cold.\nJason waits.",
    "She has one thought about Jason: he lied.",
    '"Jason," she says. "Jason!"',
    "Jason — always Jason — is late.",
    "Jasonville: that was the town.",
    "**Jason** runs.",
    "Here is the truth: nobody came.",
    "Sure, the water is cold. Here is where they met.",
    "Of course he knew.",
    "I think <so>, and 2 < 3 [sighs] {{x}}.",
    "I can't help it. I'm sorry, but I can't stay.",
    '"I cannot help with that," she says.',
    "池は静かだ。「ジェイソン」と彼女は言う。",
    "Samantha",
]


def streamed(new_player, raw, cuts, capped=False):
    player = new_player()
    prose = clean.Prose("Samantha Reed", ("Jason Hale",), player)
    for cut in sorted(cuts):
        prose.show(raw[:cut])
    text = prose.whole(raw, capped)
    prose.finish(text)
    assert player.screen == text
    return text, player.withdrawals


@pytest.mark.parametrize(("raw", "wanted"), DIRTY + [(text, text) for text in CLEAN])
def test_a_reply_is_cleaned_a_letter_at_a_time_with_nothing_to_take_back(raw, wanted, new_player):
    text, withdrawals = streamed(new_player, raw, range(len(raw) + 1))
    assert text == wanted and not clean.is_refusal(text)
    assert withdrawals == (raw == "...")


def test_reasoning_with_only_a_closing_tag_is_withdrawn(new_player):
    raw = "The user wants rain.\nJason: wet?</think>It rains."
    assert streamed(new_player, raw, range(len(raw))) == ("It rains.", 1)


def test_words_are_shown_as_they_come(player):
    clean.Prose("Samantha", ("Jason",), player).show("Jason looks at the po")
    assert player.screen == "Jason looks at the po"


pieces = st.sampled_from([raw for raw, _ in DIRTY] + CLEAN + ["\n", " ", "<", "</think>", "**"])
cuts = st.lists(st.integers(0, 300), max_size=25)


@settings(max_examples=200)
@given(st.lists(pieces | st.text(max_size=5), max_size=5).map("".join), cuts, st.booleans())
def test_the_text_is_the_same_however_the_chunks_fall(new_player, raw, cuts, capped):
    assert streamed(new_player, raw, cuts, capped)[0] == streamed(new_player, raw, [], capped)[0]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(CLEAN), min_size=1), st.sampled_from([" ", "\n", "\n\n"]), cuts)
def test_clean_prose_passes_unchanged(new_player, sentences, gap, cuts):
    raw = gap.join(sentences)
    assert streamed(new_player, raw, cuts) == (raw, 0)


@pytest.mark.parametrize(
    ("raw", "wanted"),
    [
        ("It rains. She wa", "It rains."),
        ("It rains. She waits.", "It rains. She waits."),
        ('"Go!" She waits for Mr. Hale, 2.5 mi', '"Go!"'),
        ('It rains. "Go!" she sa', "It rains."),
        ('She says, "Go home. I do no', 'She says, "Go home."'),
        ("„Geh.“ Sie war", "„Geh.“"),
        ("« Pars ! » Elle att", "« Pars ! »"),
        ("Идёт дождь. Она жд", "Идёт дождь."),
        ("雨だ。「行こう。」彼女は", "雨だ。「行こう。」"),
        ("هل تمطر؟ هي تن", "هل تمطر؟"),
        ("बारिश हो रही है। वह इं", "बारिश हो रही है।"),
        ("비가 온다. 그녀는", "비가 온다."),
        ("ฝนตก เธอร", "ฝนตก"),
        ("No end in si", ""),
        ("No stop\nJason: cut he", "No stop"),
    ],
)
def test_a_reply_that_met_the_cap_ends_on_a_whole_sentence(raw, wanted, new_player):
    assert streamed(new_player, raw, range(len(raw)), capped=True)[0] == wanted


def test_a_shared_surname_does_not_cut_the_writer_s_own_line(player):
    assert clean.Prose("Ann Lee", ("Tom Lee",), player).whole("Lee: Hi.\nTom: No.") == "Hi."


def test_a_name_is_not_a_pattern(player):
    prose = clean.Prose("(", ("R2.*",), player)
    assert prose.whole("R2D2: beeps.\nR2.*: Hi") == "R2D2: beeps."
