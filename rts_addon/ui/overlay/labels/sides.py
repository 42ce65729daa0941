"""What each team is to the commanded one, and the colours that mark allies and neutrals."""

from ...drawing import primitives
from ...play.game_session import GameSession

SIDE_COLOURS: dict[str, primitives.Colour] = {"ally": (0.45, 1, 0.85, 1), "neutral": (1, 0.97, 0.8, 1)}
UNMARKED: primitives.Colour = (0, 0, 0, 0)


def side_of(running: GameSession, team: str) -> str:
    """Return what a team is to the commanded one: "own", "ally", "neutral" or "enemy"."""
    relation = running.preview.world.units.relations.between(own := running.team, team)
    return "own" if team == own else "ally" if relation == "friend" else relation


def side_colours(running: GameSession) -> list[primitives.Colour]:
    """Return each team's mark, by its number."""
    return [SIDE_COLOURS.get(side_of(running, team), UNMARKED) for team in running.preview.world.units.teams]
