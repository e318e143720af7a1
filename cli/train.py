from argparse import Namespace
from typing import Any

from ..analysis import load_policy
from ..analysis.files.policies import key_order
from ..analysis.files.storage import claimed
from ..model import SmartcabModel
from .parser import given_settings
from .running import conduct


def run(arguments: Namespace) -> dict[str, Any]:
    settings = given_settings(arguments)
    if arguments.policy is not None:
        policy = load_policy(arguments.policy, features=key_order(arguments.policy, settings.get("features")))
        if policy.q_table.values.any() and not policy.q_table.visits.any():
            policy.notes.append("This policy was not learned from rewards, so training will overwrite it bit by bit.")
        for note in policy.notes:
            print(note)
        settings = policy.continuation(**settings) | {"policy": policy.q_table}
    model = SmartcabModel(**settings)
    with claimed(arguments.out, "train") as folder:
        return conduct(model, folder, arguments.verbose, not arguments.no_report, arguments.original_formats)
