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

MIXED_BYTES = 96 * 10**6  # from four to eight rounds are mixed, as their ranks and residuals fit in this


def power_iterations(damping: float, tolerance: float) -> int:
    """Enough for any graph: the change is at most 2 at first, and shrinks by the damping each time."""
    return max(math.ceil(math.log(tolerance / 2) / math.log(damping)), 0) + 1 if 0 < damping < 1 else 2


class Rounds:
    def __init__(self, options: PageRankOptions, nodes: int) -> None:
        self.options, self._most_mixed = options, min(max(MIXED_BYTES // (16 * nodes), 4), 8)
        self.changes: list[float] = []
        self.is_done = False
        enough = power_iterations(options.damping, options.tolerance) + 4
        self.limit = options.iterations or options.max_iterations or enough
        self._is_plain = bool(options.iterations) or options.damping == 1
        self._kept: list[int] = []  # the rounds whose ranks are stored
        self._products = np.zeros((0, 0))  # of their residuals
        self._is_last = False

    def plan_next(self) -> dict[str, Any]:
        options, round = self.options, len(self.changes) + 1
        mixed, factors, change = self._start(round)
        # The last round is always a plain one: it measures the change afresh, and equal nodes get equal ranks.
        self._is_last = round == self.limit or (not options.iterations and change * options.damping < options.tolerance)
        is_plain = self._is_plain or self._is_last or self._is_behind(round)
        plan = {"round": round, "mixed": mixed, "factors": factors, "stored": [] if self._is_plain else self._kept}
        return plan | {
            "is_plain": is_plain,
            "is_last": self._is_last,
            "sweeps": options.max_iterations or 20 * self.limit,
        }

    def _start(self, round: int) -> tuple[list[int], list[float], float]:
        """The rounds to go on from, their factors, and about how large the residual of that mix is."""
        if not self._kept:
            return [], [], math.inf
        if self._is_plain or self._is_behind(round) or self._has_stalled() or not np.diag(self._products).all():
            chosen = self._best(self._kept) if self._is_behind(round) else self._kept[-1]
            return [chosen], [1.0], self.changes[chosen - 1]
        scale = 1 / np.sqrt(np.diag(self._products))
        balanced = self._products * np.outer(scale, scale) + 1e-12 * np.eye(len(scale))
        factors = np.linalg.solve(balanced, scale) * scale
        factors /= factors.sum()
        gain = math.sqrt(abs(factors @ self._products @ factors)) * scale[-1]
        return self._kept, factors.tolist(), float(self.changes[-1] * gain)

    def _best(self, rounds: list[int]) -> int:
        return min(rounds, key=lambda round: self.changes[round - 1])

    def _is_behind(self, round: int) -> bool:
        """Whether power iteration would be ahead. Falling back on it then keeps its guarantee."""
        return round > 4 and min(self.changes) > 2 * self.options.damping ** (round - 4)

    def _has_stalled(self) -> bool:
        """A mix that leaves out the newest round would only repeat it."""
        return len(self.changes) > 1 and abs(self.changes[-1] - self.changes[-2]) < 0.01 * self.changes[-1]

    def record(self, change: float, products: Array) -> list[int]:
        """Take in a round's measures. Gives the rounds whose ranks are no longer needed."""
        self.changes.append(change)
        options, round = self.options, len(self.changes)
        self.is_done = self._is_last and (bool(options.iterations) or change < options.tolerance)
        if round == self.limit and not self.is_done:
            raise MrlabError(
                f"PageRank did not converge in {round} iterations: the last changed the ranks by {change:.2g}, "
                f"not less than {options.tolerance:g}; raise --max-iterations or --tolerance"
            )
        known = [*self._kept, round]
        if self._is_plain:
            self._kept = [round]
            return known[:-1]
        self._products = np.pad(self._products, (0, 1))
        self._products[-1, :] = self._products[:, -1] = products
        best = self._best(known)
        dropped = [kept for kept in known if kept != best][: max(len(known) - self._most_mixed, 0)]
        rows = [row for row, kept in enumerate(known) if kept not in dropped]
        self._kept, self._products = [known[row] for row in rows], self._products[np.ix_(rows, rows)]
        return dropped
