"""A snapshot gives back the graph as it was, and copies of large arrays share and reuse memory."""

from dataclasses import dataclass, field

import numpy as np

from rts_addon.core.base.array_copies import ArrayCopies, SpareBuffers
from rts_addon.core.snapshot import Snapshot
from rts_addon.core.systems.approach.targets import StaticTarget


@dataclass(eq=False)
class Node:
    number: int
    link: "Node | None" = None
    avoided: "frozenset[Node]" = frozenset()
    counts: dict[int, int] = field(default_factory=dict)
    by_name: "dict[str, Node]" = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def test_records_come_back_as_they_were_and_refer_to_each_other():
    a, b = Node(1, counts={4: 5, 2: 3}, notes=["x"]), Node(2)
    b.link, b.avoided, b.by_name = a, frozenset([a]), {"a": a}
    snapshot = Snapshot({(a, 0.5): [b]}, (), (Node,), [[a, b]])
    snapshot.finish()
    for _ in range(2):
        a.number, b.link = 9, None
        for container in a.counts, a.notes, b.by_name:
            container.clear()
        (((a, _), (b,)),) = snapshot.restore().items()
        assert (a.number, list(a.counts.items()), a.notes, b.counts) == (1, [(4, 5), (2, 3)], ["x"], {})
        assert (b.link, b.avoided, b.by_name) == (a, {a}, {"a": a})


def test_revised_fields_come_back_as_they_were_at_each_snapshot():
    site, snapshots = StaticTarget("oak", 0j, 1), []
    for step in range(1, 4):
        snapshots.append(Snapshot(site, (), (StaticTarget,), [[site]]))
        snapshots[-1].finish()
        site.revise(centre=step * 1j)
        site.revise(centre=complex(step), radius=step + 1)
    twins = [snapshot.restore() for snapshot in snapshots]
    assert [(twin.id, twin.centre, twin.radius) for twin in twins] == [("oak", n, n + 1) for n in range(3)]


class Registry:
    names: dict[int, None]
    by_team: dict[str, dict[int, None]]

    def __init__(self):
        self.names = self.same_names = {1: None}
        self.by_team = {"red": self.names, "blue": {2: None}}


def test_an_annotated_dict_is_copied_once():
    registry = Registry()
    snapshot = Snapshot(registry, (), (), [])
    registry.names.clear()
    registry.by_team["blue"].clear()
    twin = snapshot.restore()
    assert twin.by_team["blue"] == {2: None} and twin.by_team["red"] is twin.names
    assert twin.names == {1: None} and twin.same_names is twin.names


def test_only_the_changed_array_is_copied_again():
    same, changing = np.arange(1000.0), np.zeros(1000)
    first = ArrayCopies()
    kept, old = first.copy(same), first.copy(changing)
    changing[-1] = -0.0
    second = ArrayCopies(first.by_id)
    assert second.copy(same) is kept
    assert np.signbit(second.copy(changing)[-1]) and not np.signbit(old[-1])


def test_spare_buffers_are_made_in_steps_and_serve_the_arrays_that_fit():
    spares = SpareBuffers([8000] * 4, steps=2)
    spares.prepare()
    assert len(spares) == 2
    for length, left in (1001, 2), (100, 2), (900, 1), (1000, 0):
        array = np.arange(float(length))
        assert ArrayCopies(spares=spares).copy(array).tolist() == array.tolist() and len(spares) == left
