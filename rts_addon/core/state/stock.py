"""What each team has in store."""

from collections import Counter
from collections.abc import Mapping

from ..base.events import EventLog

Cost = Mapping[str, int]


class Stock:
    """The amount of each resource that each team has, with paying and refunding."""

    def __init__(self, start: Mapping[str, Cost], journal: EventLog) -> None:
        self._start, self._journal = start, journal
        self.by_team = {team: dict(amounts) for team, amounts in start.items()}
        self.spent: Counter[str] = Counter()  # by all teams

    def credit(self, team: str, resource: str, amount: int) -> None:
        amounts = self.by_team.setdefault(team, {})
        amounts[resource] = amounts.get(resource, 0) + amount

    def restart(self, start: Mapping[str, Cost]) -> None:
        """As if the play had begun with this stock, as far as what has been spent allows."""
        for team in dict.fromkeys([*self._start, *start]):
            old, new = self._start.get(team, {}), start.get(team, {})
            for resource in dict.fromkeys([*old, *new]):
                has = self.by_team.get(team, {}).get(resource, 0)
                self.credit(team, resource, max(new.get(resource, 0) - old.get(resource, 0), -has))
        self._start = start

    def lack(self, team: str, cost: Cost) -> str:
        """What the team is short of, in words. Empty if it can pay."""
        has = self.by_team.get(team, {})
        short = [(name, amount) for name, amount in cost.items() if has.get(name, 0) < amount]
        return "; ".join(
            f"needs {amount} {name}, and team {team} has {has.get(name, 0)}" for name, amount in short
        )

    def pay(self, team: str, cost: Cost) -> bool:
        """All of it or nothing."""
        if self.lack(team, cost):
            return False
        self._book(team, cost, 1)
        return True

    def refund(self, team: str, cost: Cost) -> None:
        self._book(team, cost, -1)

    def _book(self, team: str, cost: Cost, sign: int) -> None:
        for resource, amount in cost.items():
            if amount:
                self.credit(team, resource, -sign * amount)
                self.spent[resource] += sign * amount
                self._journal.note("spent", team, sign * amount, resource)
