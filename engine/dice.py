"""Random numbers whose whole state is an array, so that every path through the engine draws the same ones."""

import numpy as np
from numpy.typing import NDArray

from .jit import inline

Dice = NDArray[np.uint64]

_STRIDE = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MIX = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MIX = np.uint64(0x94D049BB133111EB)


def new_dice(rng: np.random.Generator, count: int = 1) -> Dice:
    return rng.integers(2**64, size=count, dtype=np.uint64)


@inline
def roll(dice: Dice) -> int:
    """32 random bits, from SplitMix64."""
    dice[0] += _STRIDE
    bits = dice[0]
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST_MIX
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND_MIX
    return np.int64(bits >> np.uint64(32))  # pyright: ignore[reportReturnType]


@inline
def below(dice: Dice, bound: int) -> int:
    return (roll(dice) * bound) >> 32 & 0x7FFFFFFF  # the mask tells the compiler that it is not negative


@inline
def fraction(dice: Dice) -> float:
    return roll(dice) * 2.0**-32
