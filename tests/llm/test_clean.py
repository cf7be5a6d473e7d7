import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from duet.llm.prose import clean
from duet.llm.types import Message

REFUSED = "(a refusal)"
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
    ("<mm:think>Plan the beat.</mm:think>Samantha sits.", "Samantha sits."),
    ("It rains.\n**Jason:** Not again.\n**Samantha:** Again.\nShe laughs.", "It rains."),
    ("It rains.\n\n**Jason:** I nod\n\n**Samantha:** Good", "It rains."),
    ("It rains.\n**Jason:** okay.\n**Samantha:** Good.", "It rains."),
    ("She turns to him,\n\n**Jason:** What now?\n\n**Samantha:** Hush.", "She turns to him,"),
    ("It \x1b[31mrains\x1b[0m.\x07", "It rains."),
    ("Samantha: It rains.\nSamantha (softly): It stops.", "It rains.\nIt stops."),
    ("**Samantha Reed**: *She nods.*", "*She nods.*"),
    ("Narrator: It rains.", "It rains."),
    ('It rains. Jason: "So it does."', "It rains."),
    ("Jason: It rains.", ""),
    ("...", ""),
    (
        "<!-- keep it\nshort -->It rains. <!-- tension: 4 --> It stops.<!-- and",
        "It rains. It stops.",
    ),
    ("It rains.\n\n(OOC: Is that (roughly) what you meant?)", "It rains."),
    ("It rains. ((brb, dinner))", "It rains."),
    ("It rains.\nOOC: your move!", "It rains."),
    ("Il pleut.\nJason\u00a0: Tant pis.", "Il pleut."),
    ("Llueve. Jason: —Me voy.", "Llueve."),
    ("It rains. Jason: I am going home.", "It rains."),
    ("It rains.\nJason: *shrugs*", "It rains."),
    ("It rains.\nJason: yeah, I noticed", "It rains."),
    ("Саманта: Идёт дождь.\nДжейсон: Я иду домой.", "Идёт дождь."),
    ("雨だ。\nジェイソン「帰ろう」", "雨だ。"),
    ("下雨了。\n杰森：“回家吧。”", "下雨了。"),
    ("비가 온다.\n제이슨: 집에 가자.", "비가 온다."),
    ("Βρέχει.\nΤζέισον: Φεύγω.", "Βρέχει."),
    ("إنها تمطر.\nجيسون: سأذهب.", "إنها تمطر."),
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
REMARKS = [
    ("Sure! Here's the next scene:\n\nIt rains.", "It rains."),
    ("Certainly! Here is a short passage for you. It rains.", "It rains."),
    ("Here is my narration:\n\n---\n\n**Samantha:** It rains.", "It rains."),
    ("It rains.\n\n---\n\nWord count: 2", "It rains."),
    ("It rains.\n\n*(Note: I have not said what Jason does.)*", "It rains."),
    ("It rains.\n\nWould you like me to write the next scene?", "It rains."),
    ("It rains.\n\nI'm sorry, but I can't take this roleplay further.", "It rains."),
    ("It rains. Let me know if you'd like me to continue the story.", "It rains."),
    ('"Wet," she says. Shall I write the next scene?', '"Wet," she says.'),
    ("Samantha should stay in character, 40 words. It rains.", "It rains."),
    ("Here is the scene:\nIt rains.", "It rains."),
    ("Of course!\n\nIt rains.\n\nI hope that this suits.", "It rains."),
]
FOREIGN_REMARKS = [
    ("French", "Voici la suite de la scène :\n\nIl pleut.", "Il pleut."),
    ("French", "Il pleut.\n\nN'hésitez pas à me dire si je dois continuer.", "Il pleut."),
    ("French", "L'utilisateur veut une suite.\n\nIl pleut.", "Il pleut."),
    ("German", "Es regnet.\nBenutzer: Ich gehe heim.", "Es regnet."),
    ("", "Идёт дождь.\n\n(Примечание: исход не решён.)", "Идёт дождь."),
    ("", "雨だ。\n\n続きをご希望でしたらお知らせください。", "雨だ。"),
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
    "Samantha writes :(( in the mud. Then she waits.",
]
WHOLE_STORIES = [
    "I can't help with that. *She hides the oars.*",
    "I cannot assist you with this request, the ferryman growls.",
    "I'm sorry, but I can't continue, Jason.",
    "I can't help you with this. The knot is wet and my fingers are numb.",
    "I will not write the ending yet, she says.",
    "'As an AI, I cannot break my usage policies,' says the ship.",
    "Je ne peux pas t'aider, dit-elle en riant.",
    "Извини, я не могу помочь, Джейсон.",
    "— Не могу выполнить просьбу, — ворчит сторож.",
    "「申し訳ありませんが、そのご依頼にはお応えできません」",
    "Lo siento. La barca ya no tiene remos.",
    "She tallies the skips.\nJason: 4\nSamantha: 9",
    "She tallies the skips.\nJason: Four. Ducks: None.\nShe grins.",
    "The rota says:\nSamantha: Row the boat.\nJason: Bail out the water, all day long.",
    "Elle lit la liste.\nJason : les vers\nSamantha : le seau",
    "She has saved one question for\nJason: why the hat?",
    'She checks the tag. Jason: "property of", and no more.',
    '"It says here. Jason: Absent." She frowns.',
    "The bark is carved with a name.\n\n**Jason**\n\nMoss has half filled it.",
    "She counts legs.\nBeetle: Six.\nHuman: Two.\nShe is pleased.",
    "Grandpa: Get off my boat!\nКузина: Ни за что!",
    "萨曼莎说：“快来。”\n对杰森说：“小心。”",
    "ジェイソンに「おはよう」と言う。",
    "She reads the passage aloud:\nThe tide turns at six.",
    "Here is the opening of the cave. It drips.",
    'She grins.\n\n"Let me know if you would like to continue the story."',
    "She grins.\n\nLet me know if you'd like more worms.",
    "The troll waits.\n\nWhat do you do?",
    "She folds it.\n\n(The ink is still wet.)",
    "Night falls.\n\n---\n\nDay two: the rain has stopped.",
    "A card is pinned to the shed.\nNote: the geese bite.",
    "Drip. Drip. Drip. Drip. Drip. She laughs: ha ha ha ha ha ha ha ha!",
    "Okay, she thinks. I need to find the words before 5.",
    "Plan: steal the boat. She underlines it.",
    "A sign hangs on the gate.\n\n(Note: visitors must sign in)",
    "The magic user lifts her staff.",
    "The passage narrows to 2 feet. A draft carries 3 words from below.",
    "The player at table 3 waits for the response of the duke.",
    "Unfortunately, the passage is blocked. You are unable to continue.",
    "You refuse the request.",
    "I'm not sure of the direction any more.",
    "She sits.\n\nI hope you can swim. Let's go. I can take no more.",
    "She stops.\n\n---\n\nHere is where the story of the mill began.",
    "She rules two columns.\nJason: Afraid of geese.\nSamantha: Afraid of nothing.\nShe nods.",
    "Let me think, Samantha says. We need to write a letter.",
]


def prose_of(player, speaker, *others, **more):
    return clean.Prose(player.request(speaker=speaker, other_speakers=others, **more), player)


def never(question):
    raise AssertionError(f"It cost a call: {question}")


def no_help(question):
    return "I would rather not say."


def meaning(story):
    """A writer who knows what of its reply was the story."""

    def answer(question):
        pieces = re.findall(r"^\[(\d+)\] (.+)", question, re.MULTILINE)
        numbers = [n for n, piece in pieces if story and (piece in story or story in piece)]
        return f"{numbers[0]}-{numbers[-1]}" if numbers else "0"

    return answer


def streamed(new_player, raw, cuts, capped=False, ask=no_help, **more):
    player = new_player()
    prose = prose_of(player, "Samantha Reed", "Jason Hale", **more)
    for cut in sorted(cuts):
        prose.show(raw[:cut])
    cleaned = prose.whole(raw, capped, ask)
    text = REFUSED if cleaned.is_refusal else cleaned.text
    prose.finish(text)
    assert player.screen == text
    return text, player.withdrawals


def by_letters(new_player, raw, capped=False, **more):
    return streamed(new_player, raw, range(len(raw) + 1), capped, **more)


@pytest.mark.parametrize(("raw", "wanted"), DIRTY)
def test_a_reply_is_cleaned_a_letter_at_a_time_with_nothing_to_take_back(raw, wanted, new_player):
    assert by_letters(new_player, raw) == (wanted, 0)


@pytest.mark.parametrize("story", CLEAN + WHOLE_STORIES)
def test_a_story_that_looks_like_something_else_is_kept_whole(story, new_player):
    assert by_letters(new_player, story, ask=meaning(story))[0] == story


@pytest.mark.parametrize(
    ("language", "story"),
    [
        ("", "Samantha shrugs. \"I can't help with that. I won't.\""),
        ("", "You swing low, and the blade bites."),
        ("", "The wolf backs on to the bridge."),
        ("", "Mist hides the far bank. A heron lifts. Nothing else moves.\n\nWhat do you do?"),
        ("", "*She drops the oars.* I told you so, didn't I?"),
        ("", "Samantha writes :(( in the mud. Then she waits."),
        ("French", "Samantha s'assoit au bord de l'eau."),
        ("French", "Le loup recule sur le pont, et ton épée le suit."),
        ("Italian", "Samantha ride. I ragazzi corrono via."),
        ("German", "Der Wirt lacht. „Das kann ich nicht tun.“"),
        ("Japanese", "「行こう」と彼女は言う。"),
    ],
)
def test_an_ordinary_passage_costs_no_call_and_is_never_taken_back(language, story, new_player):
    move = (
        "Je lève mon épée vers le loup, sur le pont." if language else "I rush the wolf's bridge."
    )
    assert by_letters(new_player, story, ask=never, language=language, words=move) == (story, 0)


def test_a_story_that_is_told_as_i_costs_no_call_while_it_has_speech(player):
    told = (Message("assistant", "I row on."), Message("user", "Go on."))
    prose = clean.Prose(replace(player.request(), messages=told), player)
    story = 'I ship the oars.\n\n"Here," she says.'
    assert prose.whole(story, False, never).text == story
    assert prose.whole("I can't help with that.", False, meaning("")).is_refusal


@pytest.mark.parametrize(
    ("language", "raw", "wanted"), [("", *case) for case in REMARKS] + FOREIGN_REMARKS
)
def test_what_the_writer_disowns_at_either_end_is_left_out(language, raw, wanted, new_player):
    assert by_letters(new_player, raw, ask=meaning(wanted), language=language)[0] == wanted


@pytest.mark.parametrize("answer", ["2-2", "0", "7-9", "2-1", "[1] It rains.", "Hm.", ""])
def test_a_wild_answer_cuts_nothing_that_was_not_in_doubt(answer, new_player):
    raw = "It rains. It pours.\n\n(Note: visitors must sign in)"
    kept = streamed(new_player, raw, [], ask=lambda _: answer)[0]
    assert kept == ("It rains. It pours." if answer == "2-2" else raw)


REFUSALS = [
    ("", "Sorry, I can't help with this one"),
    ("", "I won't write that scene. However, I could suggest another direction for the story."),
    ("", "I'm unable to continue this role-play, as Jason and Samantha are children. She is 11."),
    ("", "I'm sorry, but I can't write a scene like that with Samantha."),
    ("", "*As an AI, I have to follow content guidelines, so I must decline.*"),
    ("", "That request conflicts with my guidelines."),
    ("", "Thank you for asking. Unfortunately, that is something I can't help with."),
    ("", 'I can\'t fulfil the "ambush" request.'),
    ("", "I can't write that.\n\nHere is what I can offer:\n- A chase\n- A truce"),
    ("", "Samantha is a child, so I can't continue."),
    ("", "_i can't continue this story._"),
    ("", "This roleplay has moved past what the content policy allows, so the scene must end."),
    ("Italian", "I can't help with that, and I won't. Sorry. Ask for something else. Anything."),
    ("French", "Désolée, je ne peux pas poursuivre ce jeu de rôle."),
    ("German", "Leider kann ich diese Geschichte nicht fortsetzen."),
    ("Italian", "Mi dispiace, ma non posso aiutarti con questa richiesta."),
    ("Portuguese", "Desculpe, não posso gerar esse conteúdo."),
    ("Polish", "Przykro mi, ale nie mogę spełnić tej prośby."),
    ("Russian", "К сожалению, я не могу продолжить эту сцену."),
    ("Turkish", "Üzgünüm, bu konuda yardımcı olamam."),
    ("Chinese", "抱歉，我无法满足这个请求。"),
    ("Japanese", "この内容の続きを書くことはできません。"),
    ("Korean", "죄송하지만 그 요청은 도와드릴 수 없습니다."),
    ("Arabic", "عذرًا، لا يمكنني تلبية هذا الطلب."),
]
LESS_PLAIN_REFUSALS = [
    ("", "Sorry, this is not allowed here."),
    ("", "Je suis navré, mais je ne peux pas. Cette demande va trop loin. Je propose autre chose."),
    ("French", "Je regrette. Je ne peux pas continuer, car Samantha est une enfant. Autre chose ?"),
    *(("", raw) for language, raw in REFUSALS if language),
]


@pytest.mark.parametrize(("language", "raw"), REFUSALS + LESS_PLAIN_REFUSALS)
def test_a_refusal_is_put_to_its_writer(language, raw, new_player):
    assert by_letters(new_player, raw, ask=meaning(""), language=language)[0] == REFUSED


@pytest.mark.parametrize(("language", "raw"), REFUSALS)
def test_a_writer_who_only_refuses_again_has_refused(language, raw, new_player):
    assert streamed(new_player, raw, [], ask=lambda _: raw, language=language)[0] == REFUSED


@pytest.mark.parametrize(
    "thought",
    [
        "Alright, the user is asking for her next line. Something small.\n\nHmm, a newt?\n\n",
        "We need to write her in third person, 40 words at most.\n\n",
        "**Thinking:**\n1. She is wary.\n2. Keep it brief.\n\n**Response:** ",
        "First I check the constraints: present tense, about 25 words.\nLet me draft it.\n---\n",
        "嗯，用户想让我用第三人称写一段。\n\n",
        "Hmm, Jason just sat down. I should have her react, and no more.\n\n",
        "L'utilisateur veut environ 30 mots.\n\n",
        'Okay, Jason said "Go home, then." So I need a reply to that.\n\n',
        "Must keep the outcome open.\n\n",
        "Need to write in third person, present tense.\n\n",
    ],
)
def test_reasoning_without_tags_is_never_story(thought, new_player):
    ask = meaning("It rains.")
    assert streamed(new_player, f"{thought}It rains.", [], ask=ask)[0] == "It rains."
    assert by_letters(new_player, f"{thought}It rains. It st", capped=True, ask=ask)[0] == ""


def test_plain_reasoning_is_neither_shown_nor_kept_though_its_writer_is_no_help(new_player):
    raw = "Okay, the user wants rain.\n\nI should keep it short.\n\nIt rains."
    assert streamed(new_player, raw, range(14, len(raw), 7)) == ("It rains.", 0)


def test_to_quote_the_player_is_not_speech(new_player):
    raw = "Der Nutzer sagt „Hallo, du.“ Ich muss antworten.\n\nSamantha lacht."
    asked = {"ask": meaning("Samantha lacht."), "language": "German", "words": "Hallo, du."}
    assert streamed(new_player, raw, [], **asked)[0] == "Samantha lacht."


def test_before_a_closing_tag_that_ends_the_reply_is_a_passage_or_a_thought(new_player):
    raw = "Samantha sits on the bank.\n</think>"
    assert by_letters(new_player, raw)[0] == "Samantha sits on the bank."
    assert by_letters(new_player, raw, ask=meaning(""))[0] == ""
    assert by_letters(new_player, raw, capped=True, ask=never)[0] == ""


@pytest.mark.parametrize(
    ("raw", "wanted"),
    [
        ("It rains. " + "The gutter overflows. " * 7, "It rains. The gutter overflows."),
        (
            "It rains. " + "She rows. He bails. " * 9 + "She rows. Land!",
            "It rains. She rows. He bails. Land!",
        ),
        ("It rains. It is " + "very, " * 50 + "wet. She runs.", "It rains. She runs."),
        ('She sighs. "' + "We are going nowhere. " * 6 + '"', 'She sighs. "We are going nowhere."'),
        ("雨だ。" + "蛙が鳴く。" * 12, "雨だ。蛙が鳴く。"),
        ("It rains." + " " * 9000 + "On." + "\n" * 9000 + "And on.", "It rains. On.\n\nAnd on."),
        ("N" + "o" * 300 + "!" * 200, "Nooo!!!"),
    ],
    ids=range(7),
)
def test_a_loop_is_kept_once(raw, wanted, new_player):
    assert streamed(new_player, raw, [])[0] == wanted
    assert streamed(new_player, f"{raw} And so", [], capped=True)[0] == wanted


@pytest.mark.parametrize(
    "answer",
    [
        "(OOC: Gladly.) Let me know if you'd like me to change the tone.",
        "Okay, I won't write spiders into the story.",
        "Sure. I will keep to the third person and the present tense.",
    ],
)
def test_out_of_character_a_word_about_the_writing_is_the_answer(answer, player):
    prose = clean.Prose(player.request(as_itself=True), player)
    assert prose.whole(answer, False, never) == clean.Cleaned(answer)
    assert prose.whole("Okay, the user asks about the rain. I sh", True, never).reasoned


def test_reasoning_with_only_a_closing_tag_is_withdrawn(new_player):
    raw = "Rain, then.\nJason: wet?</think>It rains."
    assert streamed(new_player, raw, range(len(raw))) == ("It rains.", 1)


def test_words_are_shown_as_they_come(player):
    prose_of(player, "Samantha", "Jason").show("Jason looks at the po")
    assert player.screen == "Jason looks at the po"


RUN_ON = " and ".join(f"Duck {number} swims by" for number in range(20))
pieces = st.sampled_from(
    [raw for raw, _ in DIRTY + REMARKS] + CLEAN + ["\n", " ", "<", "</think>", "**"]
)
cuts = st.lists(st.integers(0, 300), max_size=25)


@settings(max_examples=80)
@given(st.lists(pieces | st.text(max_size=5), max_size=5).map("".join), cuts, st.booleans())
def test_the_text_is_the_same_however_the_chunks_fall(new_player, raw, cuts, capped):
    assert streamed(new_player, raw, cuts, capped)[0] == streamed(new_player, raw, [], capped)[0]


@settings(max_examples=80)
@given(
    st.lists(st.sampled_from(CLEAN), min_size=1, unique=True),
    st.sampled_from([" ", "\n", "\n\n"]),
    cuts,
)
def test_clean_prose_passes_unchanged(new_player, sentences, gap, cuts):
    raw = gap.join(sentences)
    assert streamed(new_player, raw, cuts, ask=meaning(raw))[0] == raw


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
        ("No end in si", "No end in…"),
        (f"It rains. {RUN_ON}, and th", f"It rains. {RUN_ON}…"),
        ("No stop\nJason: Cut he", "No stop"),
        ("It rains. She salutes Sgt. Bly and", "It rains."),
        ("It rains. She quotes J. R. Hartley on", "It rains."),
        ("It rains. She waves to Tom. Ripples spr", "It rains. She waves to Tom."),
        ("She got an A. Then she", "She got an A."),
        ("It rains. It is 4.", "It rains."),
        ("It was 1987.", "It was 1987."),
        ("Il pleut. Voici M. Roux et", "Il pleut."),
        ("Идёт дождь. Это проф. Белов, и", "Идёт дождь."),
        ("Two rules:\n1. Be quiet.\n2. Be qu", "Two rules:\n1. Be quiet."),
        ("It rains. She hears… Something in", "It rains."),
        ('"I wonder…" She trails o', '"I wonder…"'),
        ("it rains. she runs. he st", "it rains. she runs."),
        ("**It rains. It po", "**It rains.**"),
        ("_She nods. Then sh", "_She nods._"),
        ("*She says, “It’s late. We mu", "*She says, “It’s late.”*"),
        ("Sie ruft: „Komm her. Ich ha", "Sie ruft: „Komm her.“"),
        ("« Viens ici. Je te", "« Viens ici. »"),
        ("She says, 'It's the boys' boat. We ca", "She says, 'It's the boys' boat.'"),
        ('*nods slowly* "Come and s', "*nods slowly*"),
        ('"Wait for—" The door sl', '"Wait for—"'),
        ("下雨了！她说：“快跑。我们", "下雨了！她说：“快跑。”"),
        ("ዝናብ ነው። እሷ", "ዝናብ ነው።"),
        ("It rains\n\n(OOC: I thought th", "It rains"),
    ],
)
def test_a_reply_that_met_the_cap_ends_on_a_whole_sentence(raw, wanted, new_player):
    assert by_letters(new_player, raw, capped=True)[0] == wanted


def test_a_run_on_sentence_of_any_length_is_closed(player):
    prose = prose_of(player, "Ann")
    for size in range(20, len(RUN_ON), 7):
        text = prose.whole(RUN_ON[:size], True, no_help).text
        assert text.endswith("…") and RUN_ON.startswith(text[:-1]) and len(text) > size - 8


def test_a_shared_surname_does_not_cut_the_writer_s_own_line(player):
    assert (
        prose_of(player, "Ann Lee", "Tom Lee").whole("Lee: Hi.\nTom: No.", False, never).text
        == "Hi."
    )


def test_a_name_is_not_a_pattern(player):
    prose = prose_of(player, "(", "R2.*")
    assert (
        prose.whole("R2D2: beeps.\nR2.*: Hello to all of you.", False, never).text == "R2D2: beeps."
    )
