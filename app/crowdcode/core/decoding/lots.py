"""Pseudo-random numbers that depend on names alone, so that the order of rows and classes decides nothing."""

from collections.abc import Sequence
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

Lots = NDArray[np.uint64]


def draw_lots(names: Sequence[str]) -> Lots:
    return _scramble(np.array([crc32(name.encode(errors="replace")) for name in names], np.uint64))


def draw_pair_lots(item_ids: Sequence[str], classes: Sequence[str]) -> Lots:
    """A positive number for each item and class."""
    return _scramble(draw_lots(item_ids)[:, None] ^ _scramble(draw_lots(classes))) | np.uint64(1)


def _scramble(lots: Lots) -> Lots:
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):  # SplitMix64's
        lots = (lots ^ (lots >> np.uint64(30))) * np.uint64(multiplier)
    return lots ^ (lots >> np.uint64(31))
