"""Plans PageRank's rounds, so that there are few of them.

Residuals are linear in the ranks, so a mix of earlier rounds has the same mix of their residuals. Each round goes on
from the mix whose residual is smallest (Anderson acceleration). Reducers report the dot products that this takes.
"""

import math
from typing import Any

import numpy as np

from mrlab.errors import MrlabError
from mrlab.kernels.compile import Array
from mrlab.options import PageRankOptions

MEMORY = 6  # rounds that are mixed


def power_iterations(damping: float, tolerance: float) -> int:
    """Enough for any graph: the change is at most 2 at first, and shrinks by the damping each time."""
    return max(math.ceil(math.log(tolerance / 2) / math.log(damping)), 0) + 1 if 0 < damping < 1 else 2


class Rounds:
    def __init__(self, options: PageRankOptions) -> None:
        self.options = options
        self.changes: list[float] = []
        self.is_done = False
        self.limit = options.iterations or options.max_iterations
        self.limit = self.limit or power_iterations(options.damping, options.tolerance) + 4
        self._is_plain = bool(options.iterations) or options.damping == 1
        self._kept: list[int] = []  # the rounds whose ranks are stored
        self._products = np.zeros((0, 0))  # of their residuals
        self._is_last = False

    def plan_next(self) -> dict[str, Any]:
        options, round = self.options, len(self.changes) + 1
        best = min(self._kept, key=lambda kept: self.changes[kept - 1], default=None)
        least = self.changes[best - 1] if best else math.inf
        # The last round is always a plain one: it measures the change afresh, and equal nodes get equal ranks.
        is_near = not options.iterations and least * options.damping < options.tolerance
        self._is_last = is_near or round == self.limit
        # Falling back whenever power iteration would be ahead keeps its guarantee.
        is_behind = round > 4 and least > 2 * options.damping ** (round - 4)
        is_plain = self._is_plain or self._is_last or is_behind
        mixed, factors = ([best] if best else []), [1.0] * bool(best)
        if self._is_plain or (not is_plain and self._has_stalled()):
            mixed = self._kept[-1:]
        elif best and not is_plain:
            mixed, factors = self._kept, self._best_mix()
        plan = {"round": round, "mixed": mixed, "factors": factors, "kept": [] if self._is_plain else self._kept}
        return plan | {"is_plain": is_plain, "is_last": self._is_last, "sweeps": self.limit}

    def _has_stalled(self) -> bool:
        """A mix that leaves out the newest round would only repeat it."""
        return len(self.changes) > 1 and abs(self.changes[-1] - self.changes[-2]) < 0.01 * self.changes[-1]

    def _best_mix(self) -> list[float]:
        """The factors, summing to 1, that make the residual smallest."""
        scale = 1 / np.sqrt(np.maximum(np.diag(self._products), 1e-300))
        balanced = self._products * np.outer(scale, scale) + 1e-12 * np.eye(len(scale))
        factors = np.linalg.solve(balanced, scale) * scale
        return (factors / factors.sum()).tolist()

    def record(self, change: float, products: Array) -> list[int]:
        """Take in a round's measures. Gives the rounds whose ranks are no longer needed."""
        self.changes.append(change)
        options, round = self.options, len(self.changes)
        self.is_done = self._is_last and (bool(options.iterations) or change < options.tolerance)
        if round == self.limit and not self.is_done:
            raise MrlabError(
                f"PageRank did not converge in {round} iterations: the last changed the ranks by {change:.2g}, not less "
                f"than {options.tolerance:g}; raise --max-iterations or --tolerance"
            )
        known = [*self._kept, round]
        if self._is_plain:
            self._kept = [round]
            return known[:-1]
        self._products = np.pad(self._products, (0, 1))
        self._products[-1, :] = self._products[:, -1] = products
        best = min(known, key=lambda kept: self.changes[kept - 1])
        dropped = [kept for kept in known if kept != best][: max(len(known) - MEMORY, 0)]
        rows = [row for row, kept in enumerate(known) if kept not in dropped]
        self._kept, self._products = [known[row] for row in rows], self._products[np.ix_(rows, rows)]
        return dropped
