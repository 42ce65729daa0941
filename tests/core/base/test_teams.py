import colorsys

import pytest

from rts_addon.core.base.teams import team_colour

HUES = {"red": 0, "orange": 30, "yellow": 55, "green": 120, "blue": 215, "Purple": 275}  # degrees


@pytest.mark.parametrize("team", HUES)
def test_a_team_that_is_named_after_a_colour_has_it(team):
    assert 360 * colorsys.rgb_to_hsv(*team_colour(team))[0] == pytest.approx(HUES[team], abs=10)
