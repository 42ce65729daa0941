"""Where everything stands, in metres. The camera looks along +Y, so tall things are at the back."""

import math

Spot = tuple[float, float]

WIDTH, DEPTH = 44, 34
CAMP = (-10.0, 3.0)
MEETING_PLACE = (9.0, -8.0)
RAIDER_CAMP = (16.2, 10.2)


def _from_camp(degrees: float, distance: float) -> Spot:
    angle = math.radians(degrees)
    return CAMP[0] + distance * math.cos(angle), CAMP[1] + distance * math.sin(angle)


PINES = [_from_camp(*polar) for polar in ((68, 9.6), (94, 9.8), (120, 9.7), (146, 9.8))]
OAKS = [_from_camp(*polar) for polar in ((78, 6.5), (130, 6.5), (166, 6.8), (178, 9.8))]
BUSHES = [_from_camp(*polar) for polar in ((6, 7.0), (27, 8.8), (44, 6.4))]
MINERALS = [_from_camp(*polar) for polar in ((208, 8.6), (236, 9.0))]
LOGS = [_from_camp(*polar) for polar in ((194, 5.4), (-14, 5.6))]
ROCKS = [(19.6, 14.2), (12.4, 14.2), (5.0, 8.5), (17.5, -1.0), (-17.0, -12.5), (18.0, -13.0), (-3.0, -14.0)]

WALL_CORNER = (1.5, -6.5)
WALL_ARMS = ((0.0, 6.5), (-3.5, 0.0))  # from the corner to each end

WORKERS = [(-13.2, 0.0), (-11.2, -1.0), (-9.0, -0.7), (-7.0, 0.2), (-12.6, -2.7)]
SOLDIERS = [
    (-9.8, -4.6), (-7.5, -4.0), (-5.2, -3.6),
    (-10.2, -6.9), (-7.8, -6.3), (-5.4, -5.9),
    (-9.6, -9.1), (-7.3, -8.6), (-4.9, -8.2),
]  # fmt: skip
RAIDERS = [(14.4, 10.3), (16.0, 8.5), (18.2, 9.6), (16.6, 11.5)]
