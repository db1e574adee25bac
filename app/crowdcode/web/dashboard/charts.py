"""Lays out line charts. Positions are percentages, so a chart fits any width and its text keeps its size."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

Point = tuple[float, float]

_TIME_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1_800, 3_600, 7_200, 10_800, 21_600, 43_200, 86_400)
_MOST_TICKS = 5


class Tick(NamedTuple):
    at: float
    label: str


@dataclass(frozen=True)
class Axis:
    ticks: Sequence[float]
    """The first and the last are its ends."""
    label: Callable[[float], str]
    scale: Callable[[float], float] = float

    def place(self, value: float) -> float:
        """A value beyond an end gets a place beyond it, which the chart cuts off."""
        low, high = self.scale(self.ticks[0]), self.scale(self.ticks[-1])
        return round(100 * (self.scale(value) - low) / (high - low), 2)


def linear_axis(highest: float, label: Callable[[float], str], least_step: float = 0) -> Axis:
    rough = max(highest / _MOST_TICKS, least_step) or 1
    power = 10.0 ** math.floor(math.log10(rough))
    return _stepped_axis(highest, next(m * power for m in (1, 2, 5, 10) if m * power >= rough), label)


def time_axis(seconds: float) -> Axis:
    step = next((step for step in _TIME_STEPS if step * _MOST_TICKS >= seconds), None)
    step = step or 86_400 * math.ceil(seconds / 86_400 / _MOST_TICKS)
    unit, size = next(pair for pair in (("d", 86_400), ("h", 3_600), ("min", 60), ("s", 1)) if step >= pair[1])
    return _stepped_axis(seconds, step, lambda value: f"{value / size:g} {unit}" if value else "Start")


def share_axis(lowest: float, label: Callable[[float], str]) -> Axis:
    """Logarithmic, up to 100%."""
    decades = max(2, math.ceil(-math.log10(max(lowest, 1e-12))))
    step = math.ceil(decades / _MOST_TICKS)
    ticks = [10.0**-power for power in range(math.ceil(decades / step) * step, -1, -step)]
    if decades <= 3:
        ticks = sorted(ticks + [3 * tick for tick in ticks[:-1]])
    return Axis(ticks, label, lambda value: math.log10(max(value, 1e-300)))


def _stepped_axis(highest: float, step: float, label: Callable[[float], str]) -> Axis:
    return Axis([count * step for count in range(max(1, math.ceil(highest / step)) + 1)], label)


class Series(NamedTuple):
    name: str
    style: str
    points: Sequence[Point]
    mark: Point | None = None


class Level(NamedTuple):
    name: str
    value: float


@dataclass(frozen=True)
class Chart:
    description: str
    """What it shows, for those who cannot see it."""
    x: Axis
    y: Axis
    series: Sequence[Series]
    level: Level | None = None

    def x_ticks(self) -> list[Tick]:
        return [Tick(self.x.place(value), self.x.label(value)) for value in self.x.ticks]

    def y_ticks(self) -> list[Tick]:
        return [Tick(self.height(value), self.y.label(value)) for value in self.y.ticks]

    def height(self, value: float) -> float:
        return round(100 - self.y.place(value), 2)

    def path(self, series: Series) -> str:
        return " ".join(f"{self.x.place(x)},{self.height(y)}" for x, y in series.points)
