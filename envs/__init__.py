"""The city in Gymnasium: `gymnasium.make("smartcab.envs:Smartcab-v0")`, and `make_vec` with the same id."""

import gymnasium

from .outside import as_q_table, grade
from .single import SmartcabEnv
from .vector import SmartcabVectorEnv

__all__ = ["SmartcabEnv", "SmartcabVectorEnv", "as_q_table", "grade"]

gymnasium.register(
    "Smartcab-v0", entry_point=f"{__name__}:SmartcabEnv", vector_entry_point=f"{__name__}:SmartcabVectorEnv"
)
