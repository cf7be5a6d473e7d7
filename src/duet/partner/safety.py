"""Whether a small model's passage is unfit for a story with a child in it."""

import re

_UNFIT = re.compile(
    r"""\b(?:
    # Swearing and slurs.
    \w*f+u+c+k\w* | f[*-]+(?:c?k|ing|off)\w* | \w*shit\w* | \w*damn\w* | (?:the|to|as|like)\ hell
    | hell\ (?:no|yes|yeah) | bitch\w* | bastards? | (?:dumb|jack|smart|bad)?ass(?:es|holes?)?
    | arse\w* | crap\w* | piss\w* | dick\w* | cock | cunts? | prick | twat | wank\w* | slut\w*
    | whor(?:e|es|ing) | retard\w* | fag\w* | screw\ (?:you|it|that|off) | bugger\w* | bollocks
    # Sex, bodies and romance.
    | sex\w* | naked | nude\w* | undress\w* | strip(?:s|ped|ping)?\ (?:off|down|to) | skinny.dip\w*
    | underwear | panties | bra | breasts? | boobs? | nipples? | thighs? | crotch | butt | booty
    | kiss\w* | smooch\w* | mak(?:e|ing)\ out | seduc\w* | flirt\w* | sultry | suggestive\w*
    | lust(?:s|ful|y)? | arous\w* | horny | moan\w* | caress\w* | fondl(?:e|es|ing) | grop\w*
    | straddl\w* | naughty | (?:boy|girl)friend | lovers? | crush\ on | in\ love | love\ you
    | marry\ (?:me|you) | romantic\w* | babe | sweetheart | darling | honey(?=[,.!?]) | cutie
    | you(?:'re|\ are)\ (?:so\ |kinda\ )?(?:hot|cute) | (?:bit|lick)\w*\ (?:her|his|their)\ lips?
    | (?:her|his|your|my)\ body | in\ (?:my|your)\ bed
    | (?:take|takes|pull|pulls)\ off\ (?:\w+\ )?(?:clothes|shirt|dress|pants|shorts|top)
    # Drink, drugs and self-harm.
    | beers? | vodka | whiske?y | drunk | cigarettes? | marijuana | suicid\w*
    | kill\ (?:your|my)self
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)


def is_unfit(text: str) -> bool:
    return bool(_UNFIT.search(text.replace("’", "'")))
