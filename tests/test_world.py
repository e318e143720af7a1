"""The mechanics, checked against plain restatements of them."""

import itertools

import numpy as np
import pytest
from conftest import finished

from smartcab.agents import Action, DummyCar, Heading, Light, Outcome, Smartcab, USRules
from smartcab.model import SmartcabModel
from smartcab.model.grading import reliability_grade, safety_grade


def distance(start, end, width=8, height=6):
    gaps = [(abs(a - b), size) for a, b, size in zip(start, end, (width, height), strict=True)]
    return sum(min(gap, size - gap) for gap, size in gaps)


def seen_from(car, quarter_turns, order):
    heading = Heading((car.heading + quarter_turns) % 4)
    intents = {other.intent for other in car.cell.agents if isinstance(other, DummyCar) and other.heading is heading}
    return next((intent for intent in order if intent in intents), Action.NONE)


def test_sensing_reports_the_first_intent_present_on_each_approach():
    model = SmartcabModel(rng=2, num_dummies=190)
    sideways = (Action.FORWARD, Action.LEFT, Action.RIGHT)
    for _ in range(30):
        model.step()
        for car in (*model.dummies, model.cab):
            state = car.sense()
            assert state.oncoming is seen_from(car, 2, (Action.LEFT, Action.FORWARD, Action.RIGHT))
            assert state.left is seen_from(car, 1, sideways)  # heading east, the car from the left heads south
            assert state.right is seen_from(car, 3, sideways)
            assert (state.light is Light.GREEN) == car.cell.agents[0].is_green(car.heading)


def test_a_light_first_switches_after_one_tick_more_than_its_period():
    model = SmartcabModel(rng=3, learner="idle")
    assert {light.period for light in model.lights} == {2, 3, 4, 5}
    for _ in range(2):
        model.begin_trial()
        first = [light.is_green(Heading.EAST) for light in model.lights]
        for tick in range(1, model.cab.deadline + 1):
            model.step()
            for light, was_green in zip(model.lights, first, strict=True):
                assert light.is_green(Heading.EAST) == was_green ^ ((tick - 1) // light.period % 2)
                assert light.is_green(Heading.WEST) != light.is_green(Heading.NORTH)


def test_a_trial_starts_on_distinct_slots_with_five_ticks_a_block():
    model = SmartcabModel(rng=4, num_dummies=192)
    distances = []
    for _ in range(200):
        model.begin_trial()
        assert len({(dummy.position, dummy.heading) for dummy in model.dummies}) == 192
        distances.append(distance(model.cab.position, model.cab.destination))
        assert model.cab.deadline == model.cab.ticks_left == 5 * distances[-1]
        model.run_trials(1)
    assert set(distances) == {4, 5, 6, 7}


def test_a_legal_move_turns_and_advances_and_an_illegal_one_stays():
    model = SmartcabModel(rng=5, learner="random")
    steps = {Heading.EAST: (1, 0), Heading.SOUTH: (0, 1), Heading.WEST: (-1, 0), Heading.NORTH: (0, -1)}
    for _ in range(500):
        model.step()
        tick = model.last_tick
        heading, position = tick.origin_heading, tick.origin
        if tick.outcome is Outcome.OK and tick.action is not Action.NONE:
            heading = heading.after(tick.action)
            position = tuple((np.add(position, steps[heading]) % (8, 6)).tolist())
        assert (model.cab.position, model.cab.heading) == (tick.position, tick.heading) == (position, heading)


class Noiseless(USRules):
    noise = 0


@pytest.mark.parametrize("enforce", [True, False])
def test_only_a_legal_action_under_a_deadline_loses_the_time_penalty(enforce):
    model = SmartcabModel(rng=6, learner="random", rules=Noiseless, enforce_deadline=enforce)
    for _ in range(200):
        model.begin_trial()
        gone = 1 - model.cab.ticks_left / model.cab.deadline
        model.step()
        tick = model.last_tick
        penalty = (10**gone - 1) / 9 if enforce and tick.outcome is Outcome.OK else 0
        assert tick.reward == pytest.approx(Noiseless().reward(tick.state, tick.action) - penalty)


def test_noise_is_uniform_within_one():
    model = SmartcabModel(rng=7, learner="random", enforce_deadline=False)
    noise = []
    for _ in range(3000):
        model.step()
        noise.append(model.last_tick.reward - USRules().reward(model.last_tick.state, model.last_tick.action))
    assert np.quantile(noise, [0, 0.25, 0.5, 0.75, 1]) == pytest.approx([-1, -0.5, 0, 0.5, 1], abs=0.05)


def test_arriving_on_the_last_tick_is_on_time_and_later_is_not():
    trials = finished(learner="random", enforce_deadline=False, test_trials=2000).trials
    assert (trials["on_time"] == (trials["ticks"] <= trials["deadline"])).all()
    assert (trials["ticks"] == trials["deadline"]).any()
    assert (trials["ticks"] - trials["deadline"]).max() == 100


@pytest.mark.parametrize(("alpha", "gamma"), list(itertools.product([0.3, "1/n"], [0, 0.8])))
def test_the_update_is_the_textbook_one(alpha, gamma):
    values, tries = np.zeros((384, 4)), np.zeros((384, 4))

    class Checked(Smartcab):
        def learn(self, state, action, reward, next_state):
            super().learn(state, action, reward, next_state)
            assert (next_state is None) == self.arrived
            future = 0 if next_state is None else values[next_state.number].max()
            tries[state.number, action] += 1
            step = 1 / tries[state.number, action] if alpha == "1/n" else alpha
            values[state.number, action] += step * (reward + gamma * future - values[state.number, action])

    model = finished(cab_class=Checked, alpha=alpha, gamma=gamma, train_trials=100, test_trials=20)
    assert tries.sum() == model.trials["ticks"][:100].sum()  # and none from testing
    assert model.cab.q_table.values == pytest.approx(values)


def test_least_tried_exploration_tries_every_action_equally():
    visits = finished(epsilon_schedule="constant", train_trials=200, test_trials=0).cab.q_table.visits
    assert np.ptp(visits, axis=1).max() == 1


@pytest.mark.parametrize(
    ("counts", "grade"),
    [
        ([9, 0, 0, 0, 0], "A+"),
        ([9, 4, 0, 0, 0], "A"),
        ([9, 5, 0, 0, 0], "B"),
        ([9, 0, 1, 0, 0], "C"),
        ([9, 1, 1, 1, 0], "D"),
        ([9, 0, 0, 0, 1], "F"),
    ],
)
def test_safety_grade(counts, grade):
    assert safety_grade(counts, trials=10) == grade


def test_half_of_an_odd_number_of_trials_is_rounded_down_as_in_the_original():
    assert [safety_grade([9, count, 0, 0, 0], trials=11) for count in (4, 5)] == ["A", "B"]


def test_reliability_grade():
    expected = ["A+", "A", "A", "B", "B", "C", "C", "D", "D", "F", "F"]
    on_time = [100, 99, 90, 89, 80, 79, 70, 69, 60, 59, 0]
    assert [reliability_grade(count, 100) for count in on_time] == expected
