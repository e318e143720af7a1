"""Random streams whose whole state is shared, so that Python and compiled code draw the same numbers."""

import numpy as np
from numpy.typing import NDArray

from .jit import compiled_as, entry, inline
from .structs import Struct, array


@compiled_as(lambda number, factor, addend: np.int64(np.uint64(number) * np.uint64(factor) + np.uint64(addend)))
def wrapped(number: int, factor: int, addend: int) -> int:
    """number * factor + addend, as a signed 64-bit integer."""
    return (number * factor + addend + 2**63) % 2**64 - 2**63


@compiled_as(lambda number, places: np.int64(np.uint64(number) >> np.uint64(places)))
def shifted(number: int, places: int) -> int:
    """Its 64 bits, moved right."""
    return number % 2**64 >> places


_STRIDE, _FIRST_MIX, _SECOND_MIX = 0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB


class Stream(Struct):
    """SplitMix64."""

    state: int


def new_states(rng: np.random.Generator, count: int) -> NDArray[np.int64]:
    return rng.integers(2**64, size=count, dtype=np.uint64).view(np.int64)


def new_stream(rng: np.random.Generator) -> Stream:
    return Stream(state=new_states(rng, 1).item())


@inline
def _next_32_bits(stream: Stream) -> int:
    bits = stream.state = wrapped(stream.state, 1, _STRIDE)
    bits = wrapped(bits ^ shifted(bits, 30), _FIRST_MIX, 0)
    return shifted(wrapped(bits ^ shifted(bits, 27), _SECOND_MIX, 0), 32)


@entry
def below(stream: Stream, bound: int) -> int:
    """A whole number from 0 to `bound` - 1."""
    return shifted(_next_32_bits(stream) * bound, 32)


# A tie is broken by the remainder of a draw below 60, which any count up to 6 divides.
_REMAINDERS = (np.arange(60) % np.arange(7).clip(1)[:, None]).astype(np.uint8)


@entry
def pick(stream: Stream, count: int) -> int:
    """As `below`, for breaking a tie."""
    return int(_REMAINDERS[count, below(stream, 60)]) if 0 <= count < len(_REMAINDERS) else below(stream, count)


@entry
def fraction(stream: Stream) -> float:
    """From 0 up to, but not including, 1."""
    return _next_32_bits(stream) * 2.0**-32


_WORDS, _MIDDLE = 624, 397


class Twister(Struct):
    """MT19937, the generator of Python's `random.Random`."""

    words: NDArray[np.uint32] = array(np.uint32, _WORDS)
    used: int


@entry
def twister_bits(twister: Twister, count: int) -> int:
    """Up to 32 random bits."""
    words = twister.words
    if twister.used >= _WORDS:
        twister.used = 0
        for place in range(_WORDS):
            pair = int(words[place]) & 0x80000000 | int(words[(place + 1) % _WORDS]) & 0x7FFFFFFF
            words[place] = int(words[(place + _MIDDLE) % _WORDS]) ^ pair >> 1 ^ (pair & 1) * 0x9908B0DF
    bits = int(words[twister.used])
    twister.used += 1
    bits ^= bits >> 11
    bits ^= bits << 7 & 0x9D2C5680
    bits ^= bits << 15 & 0xEFC60000
    return (bits ^ bits >> 18) >> 32 - count


@entry
def twister_fraction(twister: Twister) -> float:
    return (twister_bits(twister, 27) * 2**26 + twister_bits(twister, 26)) * 2.0**-53


@entry
def twister_below(twister: Twister, bound: int) -> int:
    """For a bound from 1 to 2^32 - 1."""
    width = 1
    while bound >> width:
        width += 1
    number = bound
    while number >= bound:
        number = twister_bits(twister, width)
    return number
