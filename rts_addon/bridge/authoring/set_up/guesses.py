"""What Set Up Scene makes of a model: its kind, and the reason."""

from dataclasses import dataclass

from .keywords import Meaning

LIVING_KINDS = ("unit", "elder", "caravan")
SKIPPED_KINDS = ("backdrop", "helper")  # they take no part in the game
HARVESTABLE_KINDS = ("tree", "food", "mineral")


@dataclass(frozen=True)
class Guess:
    """What a model probably is, and the reason to show to the user."""

    kind: str
    reason: str
    by_name: bool = False


@dataclass(frozen=True)
class KeywordMatch:
    """The meaning found in a model's own name, or in that of a parent or collection."""

    meaning: Meaning
    reason: str
    is_own: bool

    def guess(self) -> Guess:
        return Guess(self.meaning.kind, self.reason, by_name=True)
