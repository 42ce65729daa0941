"""A take's orders as the user reads and edits them."""

from collections.abc import Iterator
from typing import Any

from bpy.types import Scene

from ...core.base.clock import to_ticks
from ...core.base.problem import Problem
from ...core.base.schema import Point, label_of
from ...core.base.spelling import name_key
from ...core.scenario.rules.abilities import AT_A_POINT, ON_A_UNIT
from ..blender.hierarchy import role_of
from ..blender.members import from_runs, member_id
from ..protocols import OrderProperties, TakeProperties
from ..storage.army import army_of
from ..storage.rule_names import NOUNS
from ..storage.scene_rules import SceneRules
from ..takes import take_edits, takes
from ..takes.take_edits import EDIT
from .scene_scan import SceneScan, team_of

RULES = {"ABILITY": "abilities", "RESEARCH": "research"}  # the list that each kind's subject is from
MARCHES = ("MOVE", "PATROL")
WITHOUT_UNITS = ("RESEARCH", EDIT)
QUEUEABLE = (*MARCHES, "TARGET", "CHUNK", "RESUME")


def chosen_order(scene: Scene) -> Any:
    take = takes.current_take(scene)
    return take.orders[take.order_index] if take and 0 <= take.order_index < len(take.orders) else None


def in_turn(take: TakeProperties) -> list[int]:
    """The orders' indices, as they are given."""
    ticks = [to_ticks(order.time) for order in take.orders]
    return sorted(range(len(ticks)), key=ticks.__getitem__)


def take_to_add_to(scene: Scene, time: float) -> Any:
    """The current one, or a new one. With an order in it, No Orders becomes a take like any other."""
    take = takes.current_take(scene) or takes.new_take(scene)
    if take.name == takes.NO_ORDERS and not take.orders:
        take.name = takes.unused_name(scene)
        take.duration *= take.duration > time + takes.SECONDS_AFTER_LAST_ORDER
    take.order_index = len(take.orders)
    takes.edits.note()
    return take


def name_of(reference: Any) -> str:
    return str(reference.obj.name if reference.obj else reference.name)


def headcount(order: OrderProperties) -> int:
    def count(entry: Any) -> int:
        army = army_of(entry.obj) if entry.obj and role_of(entry.obj) == "UNIT" else None
        if not army:
            return 1
        runs = from_runs(entry.members) or [range(army.count)]
        return sum(len(range(run.start, min(run.stop, army.count))) for run in runs)

    return sum(map(count, order.units))


def _first_of(reference: Any) -> str:
    runs = from_runs(reference.members)
    return member_id(name_of(reference), runs[0][0]) if runs and runs[0] else name_of(reference)


def whom(take: TakeProperties, order: OrderProperties) -> str:
    if order.kind == EDIT:
        return take_edits.name_of(take.edited[order.edited_index])
    if order.kind == "RESEARCH":
        return f"Team {order.team}"
    if not order.units:
        return "Nobody"
    others = headcount(order) - 1
    return _first_of(order.units[0]) + f" +{others:,}" * (others > 0)


def what(order: OrderProperties) -> str:
    kind, target, subject = order.kind, _first_of(order.target), label_of(order.subject)
    places = [
        f"{x:.3g}, {y:.3g}" if max(abs(x), abs(y)) < 999 else f"{x:.0f}, {y:.0f}" for x, y in points_of(order)
    ]
    words = {
        "MOVE": f"{'attack-move' if order.attack else 'move'} to {''.join(places)}",
        "PATROL": f"patrol to {' > '.join(places)}",
        "STANCE": f"{subject} stance",
        "ABILITY": subject + (f" on {target}" if target else f" at {places[0]}" if places else ""),
        "RESEARCH": f"{'cancel' if order.cancel else 'research'} {subject}",
        "TARGET": f"target {target}",
        "CHUNK": f"target {target}",
        EDIT: order.subject,
    }.get(kind, kind.lower())
    return f"then {words}" if order.queue and kind in QUEUEABLE else str(words)


def points_of(order: OrderProperties) -> list[Point]:
    if order.kind == "MOVE":
        return [order.point[:]]
    return [entry.point[:] for entry in order.points] if order.kind in ("PATROL", "ABILITY") else []


def aims_at(order: OrderProperties, book: SceneRules) -> str:
    """`object`, `point`, or nothing."""
    if order.kind == "ABILITY":
        ability = book.rules.abilities.get(order.subject)
        target = ability and ability.target
        if target in AT_A_POINT and (order.points or not order.target.name):
            return "point"
        return "object" if target in (*ON_A_UNIT, *AT_A_POINT) else ""
    return "point" if order.kind in MARCHES else "object" if order.kind in ("TARGET", "CHUNK") else ""


def aim(order: OrderProperties, point: Point, index: int = 0) -> None:
    if order.kind == "MOVE":
        order.point = point
    else:
        (order.points[index] if index < len(order.points) else order.points.add()).point = point


def fit_aim(order: OrderProperties, point: Point) -> None:
    """Give it a point if it needs one, and take away the aim that it no longer needs."""
    wanted = aims_at(order, SceneRules(order.id_data))
    if wanted != "object":
        order.target.name, order.target.obj = "", None
    if wanted != "point":
        order.points.clear()
    elif order.kind == "MOVE" or not order.points:
        aim(order, point)


def hand_over(take: TakeProperties, old: str, new: Any) -> None:
    """Every mention of the unit or target that is listed as `old` means `new`."""
    if role_of(new) == "FACTORY" and any(
        name_of(entry) == old for order in take.orders for entry in order.units
    ):
        raise Problem(
            new.name, "is no unit, and so takes no orders", f"Click a unit to take the place of {old}"
        )
    entries = [
        entry for order in take.orders for entry in (*order.units, order.target) if name_of(entry) == old
    ]
    for entry in entries:
        entry.obj, entry.members = new, entry.members  # a new object by itself would mean all its members


def faults(scan: SceneScan, take: TakeProperties) -> dict[int, list[Problem]]:
    """By the order's index: why it, or part of it, is skipped."""
    units = set(scan.with_role("UNIT"))
    teams = set(map(team_of, (*units, *scan.playing_as("STORE")))) | set(scan.rulebook.stock())
    targets = units | set(scan.playing_as("FACTORY"))
    removed = take_edits.removed_names(take)
    found = {
        index: [
            *(each for each in _lost(scan, take, order, units, targets) if each.subject not in removed),
            *_unplayable(take, order, scan.rulebook, teams),
        ]
        for index, order in enumerate(take.orders)
    }
    return {index: problems for index, problems in found.items() if problems}


def _lost(
    scan: SceneScan, take: TakeProperties, order: OrderProperties, units: set[Any], targets: set[Any]
) -> Iterator[Problem]:
    lost = [name_of(entry) for entry in order.units if entry.obj not in units]
    target = scan.scatter.thing(order.target.obj, _first_of(order.target)) or order.target.obj
    is_aimed = order.target.obj or (order.target.name and order.kind != "CHUNK")
    if is_aimed and target not in (units if order.kind == "ABILITY" else targets):
        lost.append(_first_of(order.target) if target in scan.scatter.stands else name_of(order.target))
    for name in lost:
        fault = f"{take.name} has orders for it, but it is gone, hidden or untagged, so they are skipped"
        yield Problem(name, fault, "Bring it back, or hand them to another under Takes")


def _unplayable(
    take: TakeProperties, order: OrderProperties, book: SceneRules, teams: set[str]
) -> Iterator[Problem]:
    def problem(fault: str, outcome: str = "is skipped") -> Problem:
        return Problem("", f"An order of {take.name} {fault}, so it {outcome}", "Mend it under Takes")

    wanted = aims_at(order, book)
    if (kind := RULES.get(order.kind)) and book.resolve(kind, order.subject) != order.subject:
        yield problem(f"names the {NOUNS[kind].lower()} {label_of(order.subject)!r}, which is not here")
    if order.kind in MARCHES and order.formation not in book.rules.formations:
        yield problem(
            f"names the formation {label_of(order.formation)!r}, which is not here", "uses a square"
        )
    if order.kind == "RESEARCH" and name_key(order.team) not in set(map(name_key, teams)):
        yield problem(f"names the team {order.team!r}, which is not here")
    if order.kind not in WITHOUT_UNITS and not order.units:
        yield problem("has no units")
    if (wanted == "object" and not name_of(order.target)) or (wanted == "point" and not points_of(order)):
        yield problem("has no target")
