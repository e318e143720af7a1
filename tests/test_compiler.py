"""Compiled code means what it means in Python. What might not, runs in Python."""

import random
import traceback
from unittest import mock

import numpy as np
import pytest
from conftest import EXAMPLES, SHORT, assert_same_study, finished
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from random_code import ATTRIBUTES, COUNTERS, Author, imported

from smartcab.agents import Action, DummyCar, Learner, Light, QLearner, Smartcab, TrafficLight
from smartcab.engine.compiler import Backend
from smartcab.engine.compiler.program import Program
from smartcab.engine.shared_random import SharedRandom
from smartcab.model import SmartcabError, SmartcabModel


def history(cls, mode, calls=25):
    """The attributes after each call of `step`, or the error that it ended in, with its line."""
    thing, backend, seen = cls(), Backend(mode, (), bool), []
    thing.random = SharedRandom(1)
    backend.speed_up(thing, "step")
    for _ in range(calls):
        try:
            thing.step()
        except Exception as error:
            lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if "written" in frame.filename]
            seen.append((repr(error), lines))
        seen.append([getattr(thing, name, "unset") for name in ATTRIBUTES])
    return seen, thing.random.getstate(), backend


def both_ways(folder, body):
    """Asserts that the backends agree, and returns what kept it from running compiled."""
    cls = imported(folder / "written.py", f"class Thing(Compilable):{COUNTERS}{body}").Thing
    *compiled, backend = history(cls, "compiled")
    assert compiled == list(history(cls, "python")[:2]), body
    thing = cls()
    thing.random = SharedRandom(1)
    return backend.obstacle_to(cls.step, thing), backend.has_run


@settings(max_examples=40, phases=[Phase.generate])
@given(st.integers(0, 2**32))
def test_varied_methods_give_the_same_values_and_errors(tmp_path_factory, seed):
    obstacle, ran_compiled = both_ways(
        tmp_path_factory.mktemp("code"), Author(random.Random(seed)).method("step(self)", "pass")
    )
    assert ran_compiled, obstacle


STATE = {"flag": ["(state.light is Light.RED)"], "action": ["state.waypoint", "state.left", "state.oncoming"]}
CAR = {"int": ["self.position[0]", "self.model.steps", "int(self.heading.after({action}))"]} | STATE
AGENTS = {
    "dummy_class": ("DummyCar", "may_go(self, state)", "return super().may_go(state) != ({flag} and {flag})", CAR),
    "cab_class": ("Smartcab", "choose_action(self, state)", "return {action} or super().choose_action(state)", CAR),
    "light_class": (
        "TrafficLight",
        "should_switch(self)",
        "return super().should_switch() or {int} > 4",
        {"int": ["self.queue(Heading.EAST)", "self.period"], "flag": ["self.is_green(Heading({int} % 4))"]},
    ),
    "learner": (
        "QLearner",
        "learn(self, state, action, reward, next_state)",
        "super().learn(state, action, reward + clipped({float}), next_state)",
        STATE | {"float": ["reward", "self.alpha", "self.q_table[state, {action}]", "self.q_table[state].max()"]},
    ),
}


@settings(max_examples=4, phases=[Phase.generate])
@given(st.integers(0, 2**32))
def test_varied_agents_give_the_same_trials(tmp_path_factory, seed):
    rng, source = random.Random(seed), ""
    for setting, (base, header, last, extra) in AGENTS.items():
        author = Author(rng, extra)
        for forms in author.expressions.values():  # so that the run gets to its end
            forms[:] = [form for form in forms if not any(risk in form for risk in RISKS)]
        source += f"\nclass {setting}({base}):{COUNTERS}{author.method(header, last)}"
    module = imported(tmp_path_factory.mktemp("code") / "written.py", source)
    chosen = {setting: getattr(module, setting) for setting in AGENTS} | {"num_dummies": 20, "gamma": 0.5} | SHORT
    compiled, in_python = (finished(backend=backend, **chosen) for backend in ("compiled", "python"))
    assert_same_study(compiled, in_python)
    assert compiled.in_python == []
    for first, second in zip(*([*model.agents, model.cab.learner] for model in (compiled, in_python)), strict=True):
        assert [getattr(first, name) for name in ATTRIBUTES] == [getattr(second, name) for name in ATTRIBUTES]


RISKS = ("% {int})", "/ {int})", "SHARES[{int}]", "math.log", "** 2", "* {int})")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("self.count = 12 // (5 - self.count - 1); self.count = 4", "divided by zero"),
        ("self.count = self.count * 1000 + 7", "above 2**53"),
        ("self.count += self.count + 1; self.count += self.count; self.count += self.count", "above 2**53"),
        ("self.count += 1; self.total += math.sqrt(9 - self.count)", "math.sqrt"),
        ("self.count += 1; self.total = SHARES[self.count // 4]", "index out of range"),
        ("self.maybe = 2 if self.flag else None; self.flag = True; self.count += self.maybe", "used None"),
        ("self.count += 1; self.total = 2 ** (3 - self.count)", "negative power"),
        ("self.count += 1; self.last = Action(self.count)", "no enum member"),
        ("self.count += 1\n        assert self.count != 7, f'at {self.count}'", "raised an exception"),
        ("self.count += 1; self.total = self.random.randrange(2**self.count * 2**20)", "only Python handles"),
    ],
)
def test_where_numba_would_part_from_python_the_tick_is_undone_and_python_goes_on(tmp_path, body, cause):
    obstacle, _ = both_ways(tmp_path, f"\n    def step(self):\n        {body}\n")
    assert cause in obstacle.cause


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("self.total += np.random.default_rng(self.count).random()", "calls numpy.random.default_rng"),
        ("seen = [1]; seen.append(2); self.count += len(seen)", "uses .append of a list"),
        ("global LIMIT; LIMIT = 3; self.count += LIMIT", "uses `global LIMIT`"),
        ("self.last = 'left'", "sets .last to a str"),
        ("self.last = self.count if self.flag else Action.LEFT", "keeps an Action or an int in one attribute"),
        ("self.flag = (self.count or Action.LEFT) is Action.LEFT", "asks whether"),
        ("if self.flag: n = 1\n        self.count = n", "may read n before it has a value"),
        ("self.count = self.step() if self.flag else 1", "within itself"),
        ("try: self.count //= 0\n        except ZeroDivisionError: self.flag = True", "uses `try:`"),
        ("self.count = 2**70 % 9", "above 2**53"),
        ("self.count = self.random.randrange(0, 9, 2)", "uses SharedRandom.randrange in a way that is not compiled"),
        ("self.count += 1 if Mood.CALM else 2", "uses a Mood"),
        ("self.count += 1; self.last = Phase.LATE + self.count", "uses a Phase"),
        ("self.flag = (self.total + 0.5, 1) == (0.5, 1)", "compares sequences of floats"),
        ("self.total = np.max((1, 2), axis=0)", "calls `np.max((1, 2), axis=0)`"),
    ],
)
def test_what_is_not_sure_to_mean_the_same_is_left_to_python(tmp_path, body, cause):
    obstacle, _ = both_ways(tmp_path, f"\n    def step(self):\n        {body}\n")
    assert cause in obstacle.cause
    assert obstacle.file.endswith("written.py")


@pytest.mark.parametrize(
    "body",
    [
        "self.count += 1; self.flag = (self.count % 3, self.last) == (1, Action.NONE)",
        "self.count += 1; self.flag = (self.count % 3, 1) in ((0, 1), (2, 2)) or [1] == (1,)",
        "self.total += 0.3; self.maybe = self.total**2 + (+self.count)",
        "self.count += Size.LARGE.value if self.count % 2 else Size.SMALL.value",
        "self.total = min(float('inf'), self.total + 0.5)",
    ],
)
def test_everyday_expressions_compile(tmp_path, body):
    assert both_ways(tmp_path, f"\n    def step(self):\n        {body}\n") == (None, True)


def test_the_global_generator_stays_in_python():
    class Gambler(DummyCar):
        def may_go(self, state):
            return random.random() < 0.5

    def run(backend):
        random.seed(1)
        return finished(dummy_class=Gambler, backend=backend, **SHORT)

    assert_same_study(run("auto"), run("python"))
    assert "calls random.random" in run("auto").why_in_python[0]


PATIENCE = 2


class Waiter(DummyCar):
    waited = 0

    def may_go(self, state):
        goes = super().may_go(state) or self.waited >= PATIENCE
        self.waited = 0 if goes else self.waited + 1
        return goes


def test_a_global_that_changes_in_mid_run_is_followed(monkeypatch):
    class Meddler(Smartcab):
        def step(self):
            globals()["PATIENCE"] = self.model.ticks // 20 % 3
            super().step()

    monkeypatch.setattr("smartcab.engine.compiler.backend.WORTH_IT_AHEAD", -1)
    monkeypatch.setitem(globals(), "PATIENCE", 0)
    mixed, in_python = (finished(dummy_class=Waiter, cab_class=Meddler, backend=b, **SHORT) for b in ("auto", "python"))
    assert_same_study(mixed, in_python)
    assert "Waiter.may_go reads PATIENCE, which has changed" in mixed.why_in_python[1]


def chance(dummy, share=0.1):
    return dummy.random.random() < max(share, 0.05)


class Chancer(DummyCar):
    def may_go(self, state):
        return super().may_go(state) or chance(self)


@pytest.mark.parametrize(
    "change",
    [lambda patch: patch.setattr(chance, "__defaults__", (0.9,)), lambda patch: patch.setitem(globals(), "max", min)],
    ids=["a default", "a global over a built-in"],
)
def test_a_change_to_what_a_helper_function_means_is_followed(change):
    def run(backend):
        model = SmartcabModel(rng=1, dummy_class=Chancer, backend=backend, **SHORT)
        model.run_trials(2)
        with pytest.MonkeyPatch.context() as patch:
            change(patch)
            model.run_model()
        return model

    assert_same_study(run("compiled"), run("python"))


class Bookkeeper(QLearner):
    last, good, red, same, inverse = 0.0, False, 0, 0, 0.0

    def learn(self, state, action, reward, next_state):
        self.last, self.good = self.q_table[state, action], self.q_table[state, action] >= 0
        self.red, self.same = state.light is Light.RED, 0
        self.visits = self.q_table.visits[state.number, action] + self.q_table.values.shape[1]
        self.width = self.cab.model.settings.width + (self.cab.position == self.cab.destination)
        super().learn(state, action, reward, next_state)


def test_attributes_come_back_with_python_s_types():
    def kept(backend):
        learner = finished(learner=Bookkeeper, backend=backend, **SHORT).cab.learner
        return [repr(vars(learner)[name]) for name in ("last", "good", "red", "same", "visits", "width")]

    assert kept("compiled") == kept("python")


class Fader(Learner):
    def prepare(self):
        self.weights = np.zeros((384, 4))

    def choose(self, state):
        return Action(np.argmax(self.weights[state.number]))

    def learn(self, state, action, reward, next_state):
        self.weights *= 0.99
        self.weights[state.number, action] += reward


class Replacer(Fader):
    def learn(self, state, action, reward, next_state):
        self.weights = self.weights.copy()
        super().learn(state, action, reward, next_state)


class Roadworks(SmartcabModel):
    closed = (0, 0)

    def start_trip(self):
        super().start_trip()
        self.closed = (self.random.randrange(8), self.random.randrange(6))


class Avoider(DummyCar):
    def may_go(self, state):
        return super().may_go(state) and self.position != self.model.closed


@pytest.mark.parametrize(
    ("cls", "chosen", "most_programs"),
    [
        (SmartcabModel, {"learner": Fader}, 20),
        (SmartcabModel, {"learner": Replacer}, 250),
        (Roadworks, {"dummy_class": Avoider}, 20),
    ],
)
def test_an_attribute_that_is_set_again_and_again_is_not_bound_each_time(monkeypatch, cls, chosen, most_programs):
    made = mock.Mock(wraps=Program)
    monkeypatch.setattr("smartcab.engine.compiler.backend.Program", made)
    chosen = chosen | {"rng": 1, "train_trials": 40, "test_trials": 1}
    mixed, in_python = models = [cls(backend=backend, **chosen) for backend in ("auto", "python")]
    for model in models:
        model.run_model()
    assert_same_study(mixed, in_python)
    assert mixed.ticks > 600
    assert 0 < made.call_count < most_programs


class Hoarder(QLearner):
    def prepare(self):
        self.tries = np.zeros((384, 4, 1000))

    def choose(self, state):
        self.tries[state.number, 0, 0] += 1
        return super().choose(state)


def test_a_large_array_is_not_copied_for_a_single_tick(monkeypatch):
    model = SmartcabModel(rng=1, learner=Hoarder, backend="compiled", train_trials=300, test_trials=1)
    ticks_copied_for, run = [], Program._run

    def counted(program, *arguments):
        ticks_copied_for.append(model._backend.ticks_in_hand if program.least_ticks else None)
        return run(program, *arguments)

    monkeypatch.setattr(Program, "_run", counted)
    for _ in range(20):
        model.step()
    assert not any(ticks_copied_for)
    model.run_model()
    assert min(filter(None, ticks_copied_for)) > 1
    assert model.cab.learner.tries.sum() == model.ticks


def test_counters_can_be_read_and_set_between_compiled_ticks():
    compiled, in_python = models = [SmartcabModel(rng=1, dummy_class=Waiter, backend=b) for b in ("compiled", "python")]
    for tick in range(30):
        for model in models:
            model.dummies[tick].waited = 5
            model.step()
        assert compiled.dummies.get("waited") == in_python.dummies.get("waited")
    assert max(compiled.dummies.get("waited")) == PATIENCE


def test_an_exception_in_mid_run_is_python_s_own_and_leaves_the_same_state():
    class Divider(QLearner):
        updates = 0

        def learn(self, state, action, reward, next_state):
            self.updates += 1
            super().learn(state, action, reward + 1 / (500 - self.updates), next_state)

    models = [SmartcabModel(rng=1, learner=Divider, backend=backend) for backend in ("compiled", "python")]
    for model in models:
        with pytest.raises(ZeroDivisionError) as raised:
            model.run_model()
        assert raised.traceback[-1].lineno + 1 == Divider.learn.__code__.co_firstlineno + 2
        assert (model.ticks, model.cab.learner.updates) == (499, 500)
    assert_same_study(*models)


class Textbook(Learner):
    """As students write it: SARSA, with a table of its own and `None` for "nothing yet"."""

    def prepare(self):
        self.tries = np.zeros((384, 4))
        self.previous_state = self.previous_action = None
        self.previous_reward = 0

    def choose(self, state):
        if self.random.random() < self.epsilon:
            return self.random.choice(list(Action))
        best = np.max(self.q_table[state])
        return self.random.choice([action for action in Action if self.q_table[state][action] == best])

    def learn(self, state, action, reward, next_state):
        self.tries[state.number, action] += 1
        if self.previous_state is not None:
            target = self.previous_reward + self.gamma * self.q_table[state, action]
            old = self.q_table[self.previous_state, self.previous_action]
            self.q_table[self.previous_state][self.previous_action] = old + self.alpha * (target - old)
        self.previous_state = None if next_state is None else state
        self.previous_action, self.previous_reward = action, reward

    def review(self, trial, last):
        self.previous_state = None


class Tally(TrafficLight):
    def switch(self):
        self.model.switches += 1
        super().switch()


class Homebody(DummyCar):
    def choose_intent(self):
        while (intent := super().choose_intent()) is Action.LEFT:
            pass
        return intent

    def step(self):
        self.go_if(self.sense().light is Light.GREEN)


class Counting(SmartcabModel):
    switches = 0


def test_the_documented_examples_and_a_student_s_classes_compile():
    examples = {
        "dummy_class": f"{EXAMPLES}/red_light_runner.py:RedLightRunner",
        "cab_class": f"{EXAMPLES}/cautious_cab.py:CautiousCab",
        "light_class": f"{EXAMPLES}/queue_light.py:QueueLight",
        "rules": f"{EXAMPLES}/no_right_on_red.py:NoRightOnRed",
    }
    for chosen in (examples, {"learner": Textbook, "light_class": Tally, "dummy_class": Homebody, "gamma": 0.5}):
        compiled, in_python = models = [Counting(rng=1, backend=b, **chosen, **SHORT) for b in ("compiled", "python")]
        for model in models:
            model.run_model()
        assert compiled.in_python == []
        assert_same_study(compiled, in_python)
    assert compiled.switches == in_python.switches > 0
    assert compiled.cab.learner.tries.sum() == compiled.trials["ticks"][:6].sum()
    assert compiled.cab.learner.previous_action is in_python.cab.learner.previous_action


def test_an_endless_loop_in_compiled_code_is_handed_to_python_where_it_can_be_interrupted(tmp_path):
    body = "\n    def step(self):\n        while self.random.random() < 2:\n            self.flag = True\n"
    thing = imported(tmp_path / "written.py", f"class Thing(Compilable):{COUNTERS}{body}").Thing()
    thing.random = SharedRandom(1)

    def interrupt():
        raise SmartcabError("stopped in Python")

    Backend("compiled", (), interrupt).speed_up(thing, "step")
    with pytest.raises(SmartcabError, match="stopped in Python"):
        thing.step()


@given(st.integers(0, 2**64), st.integers(1, 2**40))
def test_self_random_gives_the_numbers_of_python_s_own(seed, bound):
    def draws(rng):
        deck = list(range(9))
        rng.shuffle(deck)
        many = [rng.random() for _ in range(700)]
        some = rng.randrange(bound), rng.randint(-bound, 5), rng.randrange(3, 90, 7), rng.choice("abc"), rng.gauss(0, 1)
        return deck, many, some, rng.getrandbits(77), rng.sample(deck, 3), rng.getstate()

    assert draws(SharedRandom(seed)) == draws(random.Random(seed))
