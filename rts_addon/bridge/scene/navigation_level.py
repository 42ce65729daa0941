"""Reads from a scene just what navigation needs, as a play of it would start, without sampling any clip."""

from functools import cache, partial

from ...core.navigation.geometry.level import Obstacle
from ...core.navigation.walkable_surface import NavigationLevel
from ...core.scenario.entities import Factory, Store
from ...core.systems.jobs.sites import ground_taken
from ..geometry.collision_shapes import on_floor
from ..storage.scene_rules import SceneRules
from .level_reader import playable_site
from .scene_scan import SceneScan


def navigation_level(scan: SceneScan) -> NavigationLevel:
    terrain, ground = scan.terrain()
    rules = SceneRules(scan.scene)
    job_named = cache(partial(rules.resolve, "job_types"))
    pieces = [
        *(
            playable_site(site, f"site {n}", job_named)
            for n, site in enumerate(scan.sites(with_z=True).values())
        ),
        *scan.obstacles(ground).values(),
        *(
            on_floor(scan.building_shape(obj), scan.building_span(obj)[0])
            for obj in scan.with_role("BUILDING")
        ),
    ]
    obstacles = {str(n): piece for n, piece in enumerate(pieces) if isinstance(piece, Obstacle)}
    obstacles |= ground_taken(
        [piece for piece in pieces if isinstance(piece, Factory)],
        [piece for piece in pieces if isinstance(piece, Store)],
        rules.rules.job_types,
    )
    sizes = sorted(set(zip(*(values.tolist() for values in scan.ground_sizes()), strict=True)))
    return NavigationLevel(terrain, obstacles, scan.navigation, tuple(sizes))
