"""`smartcab train`."""

from argparse import Namespace
from typing import Any

from ..analysis.files.policies import key_order
from ..analysis.files.storage import claimed
from ..engine.errors import SmartcabError
from ..model import SmartcabModel
from .parser import given_settings
from .policies import model_from, open_policy, refuse_driver
from .running import conduct


def run(arguments: Namespace) -> dict[str, Any]:
    """Train, test, grade and save a cab."""
    given = given_settings(arguments)
    if arguments.policy is None:
        model, notes = SmartcabModel(**given, typed=given.keys()), []
    else:
        model, notes = _continued(arguments.policy, given)
    with claimed(arguments.out, "train") as folder:
        return conduct(model, folder, arguments.verbose, notes, not arguments.no_report, arguments.original_formats)


def _continued(path: str, given: dict[str, Any]) -> tuple[SmartcabModel, list[str]]:
    if "initial_q" in given:
        raise SmartcabError("--initial-q has no effect with --policy, which gives every Q-value.")
    refuse_driver(given)
    policy = open_policy(path, given, key_order(path, given.get("features")))
    if policy.q_table.values.any() and not policy.q_table.visits.any():
        policy.notes.append("This policy was not learned from rewards, so training will overwrite it bit by bit.")
    return model_from(policy, policy.continuation(**given), given), policy.notes
