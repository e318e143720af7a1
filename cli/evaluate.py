import contextlib
from argparse import Namespace
from typing import Any

from ..analysis import load_policy
from ..analysis.files.storage import claimed
from ..engine.errors import SmartcabError
from ..model import SmartcabModel
from ..model.settings.checks import is_reference
from ..model.settings.declarations import DRIVERS
from .parser import given_settings
from .running import conduct


def is_driver(policy: str) -> bool:
    return policy in DRIVERS or is_reference(policy)


def run(arguments: Namespace) -> dict[str, Any]:
    settings = given_settings(arguments)
    notes = []
    if is_driver(arguments.policy):
        if "learner" in settings or arguments.order:
            raise SmartcabError(f"{arguments.policy} is a driver: --learner and --features are for a saved policy.")
        settings["learner"] = arguments.policy
    else:
        policy = load_policy(arguments.policy, settings.get("rules"), arguments.order)
        notes = policy.notes
        settings = policy.for_testing(**settings) | {"policy": policy.q_table}
    model = SmartcabModel(**settings, train_trials=0)
    for note in notes:
        print(note)
    with contextlib.nullcontext() if arguments.out is None else claimed(arguments.out, "evaluate") as folder:
        return conduct(model, folder, arguments.verbose) | {"notes": notes}
