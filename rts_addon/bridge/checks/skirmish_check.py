"""Finds the problems of a scene's buildings, spawn points, alliances and triggers. None stops a play."""

from collections.abc import Iterator

from ...core.base.problem import Problem
from ...core.base.spelling import name_key
from ..scene.building_reader import BuildingReader, scene_ids
from ..scene.order_check import playing_teams
from ..scene.scene_scan import SceneScan
from ..scene.trigger_reader import TriggerReader
from ..storage import from_properties
from ..storage.scene_rules import SceneRules
from ..takes.record_names import RecordNames


def skirmish_problems(scan: SceneScan, scene_rules: SceneRules) -> Iterator[Problem]:
    """Yield some problems, and add those that come of reading the scene to the rules' own."""
    settings = scan.scene.rts
    if settings.triggers or scan.out_of_play or scan.with_role("BUILDING"):
        ids = scene_ids(scan, scene_rules, RecordNames())
        reader = BuildingReader(scan, scene_rules, ids, has_floors=False)
        reader.building_types()
        reader.buildings()
        reader.spawn_points()
        TriggerReader(scan, scene_rules, ids, has_floors=False).triggers()
    yield from _builder_problems(scan, scene_rules)
    yield from _team_problems(scan)


def _builder_problems(scan: SceneScan, scene_rules: SceneRules) -> Iterator[Problem]:
    jobs = (scene_rules.jobs_of(unit_type) for unit_type in scan.unit_types)
    shared = {obj.rts.building_type for obj in scan.with_role("BUILDING")}
    unused = [obj for obj in scan.building_types if obj not in shared]
    if unused and not any(taken is None or "build" in taken for taken in jobs):
        fault = "is a building type, but no unit takes the job Build"
        yield Problem(unused[0].name, fault, "Tick that job under a unit type's Work")


def _team_problems(scan: SceneScan) -> Iterator[Problem]:
    settings = scan.scene.rts
    allied = [team for alliance in settings.alliances for team in from_properties.teams(alliance.teams)]
    neutral = from_properties.teams(settings.neutral)
    playing = playing_teams(scan) if allied or neutral else set()
    for team in dict.fromkeys((*allied, *neutral)):
        if name_key(team) not in playing:
            fault = (
                f"Team {team} is {'allied' if team in allied else 'neutral'}, but has no units or buildings"
            )
            yield Problem("", fault, "Choose another under Game Rules > Teams")
