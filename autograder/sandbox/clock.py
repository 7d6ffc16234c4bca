"""Shares out the CPU time of one run, so that code which never ends cannot starve the rest."""

from dataclasses import dataclass

# Less would stop even a bare definition, since systems count CPU time in ticks.
SHORTEST = 0.05
_SLOWER_THAN_THE_SOLUTION = 20


@dataclass
class Clock:
    limit: float
    used: float = 0.0

    def share(self) -> float:
        """What the next cell or test may take, if it has no greater claim."""
        return (self.limit - self.used) / 3

    def assured(self, usual: float) -> float:
        """What a part of the assignment gets whatever went before, given the solution's time."""
        generous = min(_SLOWER_THAN_THE_SOLUTION * usual, self.limit / 3)
        return 2 * SHORTEST + max(generous, 3 * usual)

    def charge(self, spent: float, usual: float, *, halted: bool) -> None:
        """Only what is spent beyond the solution's time. A halt also halves what is left."""
        self.used = min(self.limit, self.used + max(0.0, spent - usual))
        if halted:
            self.used = (self.used + self.limit) / 2
