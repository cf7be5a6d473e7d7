"""What is lost for good."""

from duet.core.beat import Beat
from duet.core.frozen import replace
from duet.core.journal import JournalEntry
from duet.core.text import normal
from duet.games.one_page import gear
from duet.games.one_page.state import State, Step


def pay(state: State, price: str) -> Step:
    """A price that is an item's name takes the item."""
    beats = [
        Beat("price", {"name": price}, f"The price, for good: {price.rstrip('.')}.", ("price",))
    ]
    for hero in state.heroes:
        for item in hero.character.gear:
            if normal(item) == normal(price):
                state, lost = gear.lose(state, hero, item)
                beats += lost
    entry = JournalEntry("price", price, f"Paid for good, in “{state.scene.title}”.")
    return replace(state, prices=(*state.prices, price)).noting(entry), beats
