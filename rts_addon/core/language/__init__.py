"""Turns typed and spoken sentences into orders.

The text is split into words (words.py). The lexicon lists the tokens that each run of words could be
(lexicon.py), the parser finds the sequences of clauses that cover them (grammar.py), and the cheapest parse
becomes orders (order_builder.py).

Every word has to find a place in a clause. Keyword spotting would be more forgiving, but it would also obey
"I need to stop by the shop".
"""

from .interpreter import hint_for, understand
from .situation import Interpretation, Situation

__all__ = ["Interpretation", "Situation", "hint_for", "understand"]
