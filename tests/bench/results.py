"""Measured figures, and the rows that they make."""
from __future__ import annotations

import statistics
from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass
class Figure:
    """A median, with the quartiles as its spread."""
    samples: list[float]
    unit: str

    @property
    def median(self) -> float:
        return statistics.median(self.samples)

    def __str__(self) -> str:
        low, _, high = statistics.quantiles(self.samples, n=4, method="inclusive")
        digits = 0 if high >= 100 else 1 if high >= 10 else 2
        return (f"{self.median:,.{digits}f} {self.unit} "
                f"({low:,.{digits}f} to {high:,.{digits}f})")


@dataclass
class Row:
    what: str
    measured: str
    target: str = ""
    met: bool | None = None
    samples: list[float] = field(default_factory=list)


def row(what: str, figure: Figure, more: str = "", target: str = "",
        met: bool | None = None) -> Row:
    return Row(what, f"{figure}{'; ' if more else ''}{more}", target, met, figure.samples)


def interleaved(rounds: int, unit: str, runs: dict[str, Callable[[], float]]) -> dict[str, Figure]:
    """Each in turn, round after round, so that a change in the machine reaches all alike. The
    first round is a warm-up."""
    table = [{name: run() for name, run in runs.items()} for _ in range(rounds + 1)]
    return {name: Figure([times[name] for times in table[1:]], unit) for name in runs}


def median_interval(samples: list[float]) -> tuple[float, float]:
    """The median's 95% interval, from the samples' ranks."""
    ranked, outside = sorted(samples), int(len(samples) / 2 - 0.98 * len(samples) ** 0.5)
    return ranked[outside], ranked[-1 - outside]


def markdown(rows: list[Row]) -> str:
    verdicts = {None: "", True: "met", False: "**missed**"}
    lines = [f"| {r.what} | {r.measured} | {r.target} | {verdicts[r.met]} |" for r in rows]
    return "\n".join(["| what | measured | target | |", "|---|---|---|---|", *lines])
