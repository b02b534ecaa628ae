"""Measured figures, and the rows that they make."""
from __future__ import annotations

import statistics
from collections.abc import Callable
from dataclasses import dataclass, field

VERDICTS = ["met", "undecided", "**missed**"]


def median_interval(samples: list[float]) -> tuple[float, float]:
    """The median's 95% interval, from the samples' ranks. Of a few, it is their range."""
    ranked = sorted(samples)
    outside = max(int(len(samples) / 2 - 0.98 * len(samples) ** 0.5), 0)
    return ranked[outside], ranked[-1 - outside]


def judge(samples: list[float], most: float) -> str:
    """Met if all of the interval is within the target, missed if none is, and else undecided."""
    low, high = median_interval(samples)
    return VERDICTS[(high > most) + (low > most)]


def worst(*verdicts: str) -> str:
    return max(verdicts, key=VERDICTS.index)


@dataclass
class Figure:
    """A median, with its 95% interval."""
    samples: list[float]
    unit: str

    @property
    def median(self) -> float:
        return statistics.median(self.samples)

    def over(self, other: Figure, unit: str) -> Figure:
        """The ratios, round by round."""
        return Figure([a / b for a, b in zip(self.samples, other.samples)], unit)

    def __str__(self) -> str:
        low, high = median_interval(self.samples)
        digits = 0 if high >= 100 else 1 if high >= 10 else 2 if high >= 0.1 else 3
        return (f"{self.median:,.{digits}f} {self.unit} "
                f"({low:,.{digits}f} to {high:,.{digits}f})")


@dataclass
class Change:
    """What tracing adds. Each traced run is set against the untraced runs on its two sides."""
    percents: list[float] = field(default_factory=list)
    untraced: list[float] = field(default_factory=list)

    def add(self, before: float, traced: float, after: float) -> None:
        self.untraced.append((before + after) / 2)
        self.percents.append(100 * (traced / self.untraced[-1] - 1))

    def interval(self) -> tuple[float, float]:
        return median_interval(self.percents)

    def of(self, unit: str) -> str:
        usual = statistics.median(self.untraced)
        return f"{self} of {usual:,.{0 if usual >= 100 else 2}f} {unit}"

    def __str__(self) -> str:
        low, high = self.interval()
        return f"{statistics.median(self.percents):+.1f}% ({low:+.1f} to {high:+.1f})"


@dataclass
class Row:
    what: str
    measured: str
    target: str = ""
    verdict: str = ""
    samples: list[float] = field(default_factory=list)


def row(what: str, figure: Figure, more: str = "", target: str = "", verdict: str = "") -> Row:
    return Row(what, f"{figure}{'; ' if more else ''}{more}", target, verdict, figure.samples)


def interleaved(rounds: int, unit: str, runs: dict[str, Callable[[], float]]) -> dict[str, Figure]:
    """Each in turn, round after round, so that a change in the machine reaches all alike. The
    first round is a warm-up."""
    table = [{name: run() for name, run in runs.items()} for _ in range(rounds + 1)]
    return {name: Figure([times[name] for times in table[1:]], unit) for name in runs}


def markdown(rows: list[Row]) -> str:
    lines = [f"| {r.what} | {r.measured} | {r.target} | {r.verdict} |" for r in rows]
    return "\n".join(["| what | measured | target | |", "|---|---|---|---|", *lines])
