"""Many runs: models for `mesa.batch_run`, and sweeps."""

from .experiments import SmartcabExperiment, TaxiExperiment
from .results import SweepResult, load_sweep
from .sweeps import sweep

__all__ = ["SmartcabExperiment", "SweepResult", "TaxiExperiment", "load_sweep", "sweep"]
