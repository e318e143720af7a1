"""Hands the methods of live objects to Numba, where they are sure to mean what they mean in Python.

It knows nothing of traffic. `translation` restates each method as a function of a world and a number, `program` runs
the result, and `backend` decides when.
"""

from .backend import Backend
from .batch import Batch
from .datatypes import Codec
from .markers import Compilable, falls_back, python_only
from .sources import Obstacle
from .watch import Watch

__all__ = ["Backend", "Batch", "Codec", "Compilable", "Obstacle", "Watch", "falls_back", "python_only"]
