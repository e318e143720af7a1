"""`smartcab audit`."""

from argparse import Namespace
from typing import Any

from ..analysis import Policy, findings, gallery, load_policy, policy_map, state_frequencies
from ..analysis.audits import NEVER_VISITED, OPTIMAL
from ..analysis.files.storage import write_files
from ..analysis.text import words
from ..analysis.text.sentences import describe_results
from ..engine.errors import SmartcabError
from ..model import SmartcabModel
from .policies import is_driver
from .terminal import figure_folder, show, show_list


def run(arguments: Namespace) -> dict[str, Any]:
    """List and draw the states in which a policy is wrong."""
    if not is_driver(arguments.policy):
        policy = load_policy(arguments.policy, arguments.rules, arguments.order)
    elif arguments.order is None:
        policy = Policy.of(SmartcabModel(learner=arguments.policy, rules=arguments.rules, train_trials=0))
    else:
        raise SmartcabError(f"{arguments.policy} is a driver: --features is for a Q-table of the original.")
    table = policy.q_table
    audited = policy.audit(state_frequencies(table, **policy.stock_world()))
    counts = policy.audit_summary()
    never_visited = int((audited["status"] == NEVER_VISITED).sum())

    show_list("The worst and most frequent first:", findings(audited))
    for note in policy.notes:
        print(note)
    show({"Rules": policy.rules_name, "Features": ", ".join(table.features), **describe_results(counts)})
    if never_visited:
        show({"Unlearned": f"{words.count(never_visited, 'state')} never visited, where all four actions tie"})

    wrong = arguments.gallery == "wrong" if arguments.gallery else bool((audited["status"] != OPTIMAL).any())
    files = {
        "policy-map.png": policy_map(audited).png(),
        "gallery.png": gallery(audited, wrong).png(),
        "audit.csv": audited.to_csv(index=False, lineterminator="\n"),
    }
    folder = figure_folder(arguments, [arguments.policy])
    write_files(folder, files)
    show({"Saved in": f"{folder}: {', '.join(files)}"})
    facts = {"rules": policy.rules_name, "features": table.features, "notes": policy.notes}
    return counts | {"never_visited_states": never_visited, **facts, "out": str(folder)}
