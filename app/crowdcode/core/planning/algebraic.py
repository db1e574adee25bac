"""Hadamard codes, whose rows are all equally far apart: the best start where balanced questions are allowed."""

import math

import numpy as np

from crowdcode.core.arrays import Bools


def hadamard_columns(n_classes: int) -> Bools:
    """The columns of the smallest Hadamard code with enough rows, each listing its smaller side."""
    order = n_classes
    while (matrix := _hadamard(order)) is None:
        order += 1
    columns = (matrix ^ matrix[:, :1])[:n_classes, 1:]
    columns = columns ^ columns[0]
    columns = columns[:, columns.any(axis=0)]
    smaller: Bools = columns ^ (2 * columns.sum(axis=0) > n_classes)
    return smaller


def _hadamard(order: int) -> Bools | None:
    """By Sylvester's doubling, or Paley's quadratic residues. True stands for -1."""
    if order == 1:
        return np.zeros((1, 1), dtype=bool)
    if order % 2 == 0 and (half := _hadamard(order // 2)) is not None:
        return np.block([[half, half], [half, ~half]])
    prime = order - 1
    if order % 4 or any(prime % divisor == 0 for divisor in range(2, math.isqrt(prime) + 1)):
        return None
    numbers = np.arange(prime)
    is_square = np.isin(numbers, numbers**2 % prime)
    return np.pad(is_square[numbers[:, None] - numbers], ((1, 0), (1, 0)))
