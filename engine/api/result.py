"""What a run, a solution and a replay have in common: values by name."""

from typing import Any

from engine.algorithms.registry import LEARNERS
from engine.i18n import counted
from engine.process.results import own_results, policy_by_name, q_by_name, values_by_name
from engine.process.snapshot import Snapshot


class Result:
    """Values by name. Each read builds a new dict, which the caller may keep or change."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def snapshot(self) -> Snapshot:
        """The values, the policy and more as arrays, by the world's numbers for states and actions."""
        return self._snapshot

    @property
    def q(self) -> dict[str, dict[str, float]]:
        """{state: {action: value}}, for the available actions."""
        return q_by_name(self.snapshot())

    @property
    def values(self) -> dict[str, float]:
        """{state: value}, terminal states included."""
        return values_by_name(self.snapshot())

    @property
    def policy(self) -> dict[str, list[str]]:
        """{state: actions}: the table's where the policy is one, and otherwise all the best."""
        return policy_by_name(self.snapshot())

    def __getattr__(self, name: str) -> Any:
        """What only some algorithms learn, under the name that `--json` gives it, such as `preferences`."""
        if any(name in algorithm.result_names for algorithm in LEARNERS.values()):
            results = own_results(self.snapshot())
            if name in results:
                return results[name]
        raise AttributeError(f"This {type(self).__name__} has no '{name}'.")

    def __repr__(self) -> str:
        now = self.snapshot()
        states = counted(now.world.size, "state")
        return f"<{type(self).__name__} {now.world.name!r}: {states}, gamma={now.settings.gamma}>"
