"""Job Factories and stores as they stand during play, and each team's stock."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..events import Journal
from ..navigation.ground import Obstacle
from ..navigation.navigator import Navigator
from ..pieces import Factory, Store
from .types import JOB_TYPES


@dataclass(eq=False)
class FactorySite:
    spec: Factory
    amount: int  # still to be cut or picked up
    cut: int = 0  # cut by its workers, and not yet picked up
    present: bool = True
    emptied: bool = False

    @property
    def resource(self) -> str:
        return self.spec.resource or JOB_TYPES[self.spec.job].resource or ""

    @property
    def loose(self) -> bool:
        return is_loose(self.spec)


def is_loose(piece: Factory | Store) -> bool:
    """Loose chunks need no cutting, and are walked over."""
    return isinstance(piece, Factory) and JOB_TYPES[piece.job].effect == "pick_up"


def ground_taken(pieces: Iterable[Factory | Store]) -> dict[str, Obstacle]:
    return {
        piece.id: Obstacle(piece.position, radius=piece.radius) for piece in pieces if not is_loose(piece)
    }


class Sites:
    def __init__(
        self, factories: Iterable[Factory], stores: Iterable[Store], navigator: Navigator, journal: Journal
    ) -> None:
        self._navigator, self._journal = navigator, journal
        self.factories = {spec.id: FactorySite(spec, spec.amount) for spec in factories}
        self.stores = {store.id: store for store in stores}
        self.stock: dict[str, dict[str, int]] = {}  # team -> resource -> amount

    def nearest_stores(self, team: str, point: Floats) -> list[Store]:
        stores = [store for store in self.stores.values() if store.team == team]
        return sorted(stores, key=lambda store: _gap(store, point))

    def next_of_kind(self, emptied: FactorySite, point: Floats, vision: float) -> FactorySite | None:
        kind = emptied.spec.job, emptied.resource
        alike = [
            s for s in self.factories.values() if s.present and s.amount and (s.spec.job, s.resource) == kind
        ]
        nearest = min(alike, key=lambda site: _gap(site.spec, point), default=None)
        return nearest if nearest and _gap(nearest.spec, point) <= vision else None

    def credit(self, team: str, resource: str, amount: int) -> None:
        stock = self.stock.setdefault(team, {})
        stock[resource] = stock.get(resource, 0) + amount

    def clear_if_empty(self, site: FactorySite) -> None:
        if site.present and not site.amount and not site.cut:
            self.remove(site.spec.id)
            site.emptied = True
            self._journal.note("emptied", site.spec.id)

    def place(self, piece: Factory | Store) -> None:
        """Add it, or give it a new form. What was taken stays taken, and an emptied one stays gone."""
        self.remove(piece.id)
        if isinstance(piece, Store):
            self.stores[piece.id] = piece
        else:
            site = self.factories.setdefault(piece.id, FactorySite(piece, piece.amount))
            site.amount = 0 if site.emptied else max(0, site.amount + piece.amount - site.spec.amount)
            site.spec, site.present = piece, bool(site.amount or site.cut)
            if not site.present:
                return
        for name, obstacle in ground_taken([piece]).items():
            self._navigator.place(name, obstacle)

    def remove(self, name: str) -> None:
        """Take away whatever stands on the ground under this id."""
        self.stores.pop(name, None)
        if name in self.factories:
            self.factories[name].present = False
        self._navigator.remove(name)


def _gap(piece: Factory | Store, point: Floats) -> float:
    return float(np.hypot(piece.position[0] - point[0], piece.position[1] - point[1])) - piece.radius
