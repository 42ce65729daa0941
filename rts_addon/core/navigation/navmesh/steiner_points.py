"""Steiner points for discs: finds where a disc needs an extra mesh vertex on its rim.

A disc's weight makes its narrow gaps edges of the mesh for the smallest unit. Across a wider gap, a small
neighbour or a wall that runs through the disc can take the edge instead, and a large unit would be sent
through a gap too narrow for it. A point on the rim, facing the gap, brings the edge back.
"""

from collections.abc import Container

from .triangulation import FRAME_SITES, Triangulation

WIDTH_ERROR = 0.002  # the share by which an edge may overstate a gap
MAX_FAN = 48  # a site with more edges faces a long row of others, and is not looked past
MAX_FAR_DISCS = 6  # that touch a disc with no edge to it and are followed, so that a heap costs no more


def surroundings(mesh: Triangulation, disc: int) -> tuple[list[int], list[int]]:
    """Return the disc with the sites that touch it, and the sites up to two edges from those."""
    touching, seen, far_discs = [disc], {disc: None}, 0
    for site in touching:
        for other in mesh.fan[site] if site == disc or len(mesh.fan[site]) <= MAX_FAN else ():
            if other not in seen and other >= FRAME_SITES:
                seen[other] = None
                if mesh.gap(disc, other) < mesh.unit_radius:
                    is_far_disc = site != disc and mesh.radius[other] > 0
                    far_discs += is_far_disc
                    if not is_far_disc or far_discs <= MAX_FAR_DISCS:
                        touching.append(other)
    fans = [fan for site in seen if len(fan := mesh.fan[site]) <= MAX_FAN]
    seen.update({other: None for fan in fans for other in fan if other >= FRAME_SITES})
    return touching, list(seen)[1:]


def missing_steiner_points(
    mesh: Triangulation, constrained: Container[tuple[int, int]], touching: list[int], near: list[int]
) -> list[complex]:
    """Return the rim points that face a site or a wall across an empty gap, where the disc has none yet."""
    position, disc = mesh.position, touching[0]
    centre, radius = position[disc], mesh.radius[disc]
    circles = [(position[site] - centre, mesh.radius[site]) for site in near]
    own = [position[site] - centre for site in touching[1:]]
    found = []
    for place, size in _targets(mesh, constrained, disc, near):
        gap = abs(place) - radius - size
        if gap <= 2 * mesh.unit_radius:
            continue
        direction = place / abs(place)
        middle, crowding = direction * (radius + gap / 2), gap / 2 * (1 + WIDTH_ERROR)
        for other, other_size in circles:
            if abs(other - middle) - other_size < crowding:
                wider_side = max(abs(other) - radius, abs(other - place) - size) - other_size
                if wider_side < gap * (1 - 1e-6):
                    break  # another site in the gap splits it into two narrower ones
        else:
            if all(abs(point - place) - size > gap * (1 + WIDTH_ERROR) for point in own):
                own.append(direction * radius)
                found.append(centre + direction * radius)
    return found


def _targets(
    mesh: Triangulation, constrained: Container[tuple[int, int]], disc: int, near: list[int]
) -> list[tuple[complex, float]]:
    """Return the offset and radius of each place that may be nearest to the disc and has no edge to it."""
    position, centre = mesh.position, mesh.position[disc]
    targets, passed = [], set(mesh.fan[disc])
    points = [site for site in near if not mesh.radius[site]]  # no wall ends at a disc
    ends = {
        site: mesh.fan[site] if len(mesh.fan[site]) <= max(MAX_FAN, len(points)) else points
        for site in points
    }
    for a, b in [(site, end) for site in points for end in ends[site] if (site, end) in constrained]:
        seen = (centre - position[a]) / (position[b] - position[a])
        if seen.real > 1e-6:  # the wall comes nearer than this site does
            passed.add(a)
            if seen.real < 1 and seen.imag < 0:
                targets.append((position[a] + (position[b] - position[a]) * seen.real - centre, 0.0))
    return targets + [(position[site] - centre, mesh.radius[site]) for site in near if site not in passed]
