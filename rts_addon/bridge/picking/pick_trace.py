"""Builds the click inspector's pick trace: how a click treated each object on its ray, and why."""

from dataclasses import dataclass, replace

import numpy as np

from ...core.base.arrays import Floats
from ...core.base.known_names import label_of
from ...core.base.schema import Place
from ...core.scenario.rules import job_types
from ...core.view import picking
from ...core.view.picking import Hit, Layer, PickReason
from ...core.world import World
from ..playback.game_preview import GamePreview
from .raycaster import Ray, Raycaster, click_jobs, ground_location


@dataclass(frozen=True, eq=False)
class PickTrace:
    """The record of one click: its ray, an explanation of each hit, and the outcome in words."""

    ray: Ray
    length: float  # of the ray, up to where it ended
    findings: list[PickReason]
    outcome: str

    def points(self, distances: list[float]) -> Floats:
        """The world positions at these distances along the ray."""
        return np.array(self.ray.origin) + np.outer(distances, np.array(self.ray.direction))


def job_label(world: World, job: str) -> str:
    return label_of(job, world.rules.job_types.get(job))


def of_left_click(preview: GamePreview, raycaster: Raycaster, row: int | None) -> PickTrace:
    """Explain a left click that picked the unit in `row`, or no unit."""
    name = None if row is None else preview.world.units.ids[row]

    def judge(hit: Hit) -> tuple[bool, str]:
        if hit.kind == "building":
            return (
                hit.id == name,
                "It is a building" if hit.id == name else "Units and nearer buildings go first",
            )
        if hit.kind != "unit":
            return False, "It is not a unit"
        ends = hit.layer is Layer.BLOCK
        return ends, "It is the unit that ends the ray" if ends else "This unit lets the ray through"

    findings = picking.explain(raycaster.hits, name, judge)
    how = "" if any(finding.won for finding in findings) else ", by a near miss"
    outcome = f"picks {name}{how}" if name else "no unit there"
    return _build_trace(preview, raycaster, findings, f"Left click: {outcome}")


def of_right_click(preview: GamePreview, raycaster: Raycaster, found: str | Place | None) -> PickTrace:
    """Explain a right click that found a job target, a point to move to, or nothing."""
    world, names = preview.world, preview.selected_ids

    def judge(hit: Hit) -> tuple[bool, str]:
        if hit.kind == "scenery":
            return False, "It is not a Job Factory"
        if jobs := click_jobs(preview, hit.id):
            return True, f"It offers {_job_labels(world, jobs)}"
        return False, _why_no_job(world, hit.id, names)

    if not names:
        outcome = "no unit is selected"
    elif isinstance(found, str):
        outcome = f"{_job_labels(world, world.jobs_at(found, names))} at {found}"
    else:
        place = ", ".join(f"{value:.1f}" for value in found or ())
        outcome = f"no job, so a move to ({place})" if found else "it met no ground"
    findings = picking.explain(raycaster.hits, found if isinstance(found, str) else None, judge)
    return _build_trace(preview, raycaster, findings, f"Right click: {outcome}")


def _build_trace(
    preview: GamePreview, raycaster: Raycaster, findings: list[PickReason], outcome: str
) -> PickTrace:
    findings = [
        replace(each, why=f"{each.why}. It is a scattered {source}")
        if (source := raycaster.sources.get(each.hit.id))
        else each
        for each in findings
    ]
    origin = np.array(raycaster.ray.origin)
    if last := picking.ending(raycaster.met):
        length = last.distance
    elif location := ground_location(preview, raycaster.ray):
        length = float(np.linalg.norm(location - origin))
    else:
        length = 2 * float(np.linalg.norm(preview.render_state.position - origin, axis=1).max(initial=1))
    return PickTrace(raycaster.ray, length, findings, outcome)


def _job_labels(world: World, jobs: list[str] | tuple[str, ...]) -> str:
    return " and ".join(job_label(world, job) for job in jobs)


def _why_no_job(world: World, target: str, names: tuple[str, ...]) -> str:
    """The reason why the selected units have no job at this target."""
    units = world.units
    if not names:
        return "No unit is selected to take a job"
    if target not in units.row and (site := world.sites.factories.get(target)):
        if not site.present or not (site.amount or site.cut):
            return "It has no work left"
        return f"It offers {job_label(world, site.spec.job)}, which no selected unit takes"
    row = units.row[target]
    if names == (target,):
        return "It is the selected unit itself"
    rows = units.rows(names)
    if units.hostile(rows, row).all():
        return "It is an enemy, but no selected unit does damage"
    if not units.friends(rows, row).any():
        return "It is neutral, so only the Attack button attacks it"
    if units.building[row]:
        return "It is a friend's building, and has no work for the selected units"
    if not (offers := units.offers(row)):
        return "It is a friend that offers no job"
    mending = all(world.rules.job_types[job].result == job_types.REPAIRED for job in offers)
    if mending and units.health[row] >= units.full_health[row]:
        return f"It offers {_job_labels(world, offers)}, but is not wounded"
    return f"It offers {_job_labels(world, offers)}, which no selected unit can take"
