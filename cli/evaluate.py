"""`smartcab evaluate`."""

import contextlib
from argparse import Namespace
from typing import Any

from ..analysis.files.storage import claimed
from ..engine.errors import SmartcabError
from ..model import SmartcabModel
from ..model.settings import components
from .parser import given_settings
from .policies import is_driver, model_from, open_policy, refuse_driver
from .running import conduct


def run(arguments: Namespace) -> dict[str, Any]:
    """Test a saved policy, or a driver."""
    given = given_settings(arguments)
    notes = []
    if is_driver(arguments.policy):
        if "learner" in given or arguments.order is not None:
            raise SmartcabError(f"{arguments.policy} is a driver: --learner and --features are for a saved policy.")
        model = SmartcabModel(**given, typed=given.keys(), learner=arguments.policy, train_trials=0)
    else:
        policy = open_policy(arguments.policy, given, arguments.order)
        # A run of the user's own driver is tested by naming that driver again.
        if "learner" in given and not (
            components.is_code(given["learner"]) and components.is_code(policy.settings.get("learner"))
        ):
            refuse_driver(given)
        model, notes = model_from(policy, policy.for_testing(**given) | {"train_trials": 0}, given), policy.notes
    with contextlib.nullcontext() if arguments.out is None else claimed(arguments.out, "evaluate") as folder:
        return conduct(model, folder, arguments.verbose, notes)
