"""Typed and spoken orders.

text -> words -> senses (senses.py) -> clauses (grammar.py) -> orders (commands.py)

Every word has to find a place in a clause. Picking out the known words would be more forgiving, but it
would also obey "I need to stop by the shop".
"""

from .situation import Situation, Understood
from .understanding import hint_for, understand

__all__ = ["Situation", "Understood", "hint_for", "understand"]
