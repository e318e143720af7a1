"""The policy map: a square for each state, coloured by the audit."""

import numpy as np

from ..agents import STATES, Action, Light, Outcome, QTable, State
from ..agents.rulebook import Rulebook
from ..agents.state import MOVES
from ..analysis.audits import NEVER_VISITED, OPTIMAL, SUBOPTIMAL, UNSAFE, Verdicts, judge_policy, no_count_note
from ..analysis.text import words
from ..model.choices import Choices
from .city_rides import ACTION_NAMES, crossing
from .rides import View, sentence, value_bars

PITCH = 10  # from one square to the next
BLOCK_WIDTH, BLOCK_HEIGHT = 165, 43.5
GLYPHS, TIE = "▪↑←→", "?"  # by action
KINDS = {OPTIMAL: "optimal", SUBOPTIMAL: "suboptimal", UNSAFE: "unsafe", NEVER_VISITED: "never"}


def layout() -> View:
    """A block for each waypoint and light. In it, rows by the oncoming car, and columns by the left and right."""
    labels = [{"x": 80 + BLOCK_WIDTH * light, "y": -3, "text": f"{light} light", "style": ""} for light in Light]
    for block, move in enumerate(MOVES):
        labels.append({"x": -5, "y": BLOCK_HEIGHT * block + 17, "text": "waypoint", "style": "side"})
        labels.append({"x": -5, "y": BLOCK_HEIGHT * block + 26, "text": str(move), "style": "side strong"})
    return {"box": "-46 -11 372 139", "labels": labels, "squares": [_square(state) for state in STATES]}


def _square(state: State) -> View:
    return {
        "id": state.number,
        "x": BLOCK_WIDTH * state.light + PITCH * (len(Action) * state.left + state.right),
        "y": BLOCK_HEIGHT * MOVES.index(state.waypoint) + PITCH * state.oncoming,
        "words": sentence(words.describe_state(state)),
    }


def view(q_table: QTable, rulebook: Rulebook, choices: Choices | None, picked: int | None) -> View:
    """Each square's colour and glyph, the counts, and the picked state in full."""
    verdicts = judge_policy(q_table, rulebook, choices)
    status = verdicts.status
    notes = no_count_note(choices)
    of_the_cab = not notes  # or else only its Q-table can be judged
    legend = [
        {"kind": kind, "words": f"{np.count_nonzero(status == name)} {name}" if of_the_cab else name}
        for name, kind in KINDS.items()
    ]
    counts = f"{verdicts.safe.sum()} of {len(STATES)} safe, {verdicts.optimal.sum()} optimal"
    headline = counts if of_the_cab else "No count"
    if of_the_cab and ((status == NEVER_VISITED) & ~verdicts.safe).any():
        notes.append("Grey counts as unsafe: it may do anything there.")
    if q_table.has_deadline:
        notes.append("Each square shows its worst deadline.")
    notes.append(f"{GLYPHS[Action.NONE]} wait, {TIE} tie")
    return {
        "headline": headline,
        "kinds": [KINDS[name] for name in status],
        "glyphs": [_glyph(name, chosen) for name, chosen in zip(status, verdicts.chosen.tolist(), strict=True)],
        "legend": legend,
        "meanings": {kind: name if of_the_cab else f"{name} in the Q-table" for name, kind in KINDS.items()},
        "notes": notes,
        "picked": None if picked is None else _in_full(q_table, verdicts, picked, of_the_cab),
    }


def _glyph(status: str, chosen: list[bool]) -> str:
    if status == NEVER_VISITED:
        return ""
    return GLYPHS[chosen.index(True)] if sum(chosen) == 1 else TIE


def _in_full(q_table: QTable, verdicts: Verdicts, number: int, of_the_cab: bool) -> View:
    status, risk = verdicts.status[number], words.describe_outcome(Outcome(verdicts.outcome[number]))
    title = sentence(status) if of_the_cab else f"{sentence(status)} in the Q-table"
    if status == UNSAFE:
        title += f": {risk}"
    elif of_the_cab and not verdicts.safe[number]:
        title += ", so it counts as unsafe"
    would, should = (
        words.describe_actions(action for action in Action if flags[number, action])
        for flags in (verdicts.chosen, verdicts.best)
    )
    when = ""
    claim = f"it would {would}. It should {should}."
    if not of_the_cab:
        claim = f"the Q-table says to {would}, but the cab may do otherwise. The best is to {should}."
    if q_table.has_deadline:
        deadline = int(verdicts.deadline[number])
        there = q_table.visits[q_table.row(STATES[number].with_deadline(deadline))].sum()
        when = f"At its worst, with {words.count(deadline, 'tick')} left ({words.count(there, 'visit')}), "
    return {
        "id": number,
        "title": title,
        "visits": words.count(int(verdicts.visits[number]), "visit"),
        "crossing": crossing(STATES[number]),
        "values": value_bars(ACTION_NAMES, verdicts.values[number], verdicts.chosen[number]),
        "words": sentence(when + claim),
    }
