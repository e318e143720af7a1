"""The agents' base classes: the verbs that join them to the engine's arrays. They compile as the agents do."""

import multiprocessing

# Importing Mesa 3.3 makes every process pool spawn, which breaks Gymnasium's async vector env in a plain script.
_start_method = multiprocessing.get_start_method(allow_none=True)
import mesa  # noqa: E402, F401

multiprocessing.set_start_method(_start_method, force=True)
