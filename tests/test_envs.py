import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from conftest import EXAMPLES, finished
from gymnasium.utils.env_checker import check_env

from smartcab.agents import STATES, Action, Outcome, TrafficLight, USRules
from smartcab.envs import as_q_table, grade
from smartcab.model import SmartcabError

ID = "smartcab.envs:Smartcab-v0"


class SlowLight(TrafficLight):
    def __init__(self, model):
        super().__init__(model)
        self.period = 8


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("settings", [{}, {"features": "light,deadline", "preset": "no-learning"}])
def test_it_passes_gymnasium_s_checks(settings):
    check_env(gymnasium.make(ID, **settings).unwrapped)


def test_it_is_the_model_s_own_city():
    model = finished(rng=5, learner="optimal", test_trials=20)
    env, rewards = gymnasium.make(ID), []
    for trial in range(20):
        (state, _), total, over = env.reset(seed=None if trial else 5), 0, False
        while not over:
            state, reward, over, truncated, _ = env.step(model.cab.q_table.values[state].argmax())
            total += reward
            assert not truncated
        rewards.append(total)
    assert rewards == model.trials["reward"].tolist()


def test_the_mask_the_verdict_and_the_deadline():
    env = gymnasium.make(ID)
    state, info = env.reset(seed=1)
    for left in reversed(range(info["ticks_left"])):
        verdicts = [USRules().judge(STATES[state], action) for action in Action]
        assert info["action_mask"].tolist() == [verdict is Outcome.OK for verdict in verdicts]
        state, _, terminated, truncated, info = env.step(0)
        assert (info["verdict"], terminated, truncated) == (str(verdicts[0]), False, left == 0)
    with pytest.raises(SmartcabError, match="reset"):
        env.step(0)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"width": 5, "height": 4, "num_dummies": 80, "features": "left,deadline"},
        {"light_class": SlowLight},
        {"light_class": f"{EXAMPLES}/queue_light.py:QueueLight"},
    ],
)
def test_the_native_vector_env_equals_many_single_ones(settings):
    native = gymnasium.make_vec(ID, 3, render_mode="ansi", **settings)
    singles = gymnasium.make_vec(ID, 3, "sync", render_mode="ansi", **settings)
    assert type(native).__name__ == "SmartcabVectorEnv"
    np.testing.assert_equal(native.reset(seed=7), singles.reset(seed=7))
    for actions in np.random.default_rng(0).integers(4, size=(150, 3)):
        np.testing.assert_equal(native.step(actions), singles.step(actions))
    assert native.render() == singles.render()


def test_bad_use_is_refused():
    env = gymnasium.make_vec(ID, 2)
    env.reset(seed=1)
    for actions in ([0, 4], [-1, 0], [0], [0.5, 1]):
        with pytest.raises(SmartcabError, match="actions must be 2 whole numbers"):
            env.step(actions)
    with pytest.raises(SmartcabError, match='vectorization_mode="sync"'):
        gymnasium.make_vec(ID, 2, dummy_class=f"{EXAMPLES}/red_light_runner.py:RedLightRunner")
    with pytest.raises(SmartcabError, match="alpha has no effect"):
        gymnasium.make(ID, alpha=0.1)


def test_both_renderings_show_the_cab_where_it_is():
    text, image = (gymnasium.make(ID, render_mode=mode) for mode in ("ansi", "rgb_array"))
    text.reset(seed=2), image.reset(seed=2)
    cab = text.unwrapped.model.cab
    (x, y), pixels = cab.position, image.render()
    assert text.render().splitlines()[y][5 * x] == ">v<^"[cab.heading]
    assert pixels.shape == (6 * 64, 8 * 64, 3)
    rows, columns = np.nonzero((pixels == (0xFF, 0xCF, 0x1F)).all(axis=2))
    assert set(zip(columns // 64, rows // 64, strict=True)) == {cab.position, cab.destination}


def test_a_function_can_be_graded_and_audited():
    result = grade(lambda state: max(Action, key=lambda action: USRules().reward(STATES[state], action)), 50, seed=1)
    assert (result["safety"], result["optimal_states"], result["test_trials"]) == ("A+", 384, 50)
    with pytest.raises(SmartcabError, match=r"shape \(384, 4\)"):
        as_q_table(np.zeros((96, 4)))


def drive(env, **how):
    """What a few trips give."""
    seen, actions = [env.reset(**how)[0]], np.random.default_rng(0)
    for _ in range(80):
        state, reward, *over, _ = env.step(actions.integers(4, size=env.action_space.shape)[()])
        seen += [state, reward, *([env.reset()[0]] if np.ndim(state) == 0 and any(over) else [])]
    return np.array(seen).tolist()


MAKERS = {
    "ours": lambda: gymnasium.make(ID),
    "the taxi": lambda: gymnasium.make("Taxi-v4"),
    "ours, many": lambda: gymnasium.make_vec(ID, 3),
}


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_np_random_and_its_seed_repeat_a_run(make):
    first, second = make(), make()
    assert drive(first) != drive(second)
    unseeded = make()
    assert drive(unseeded) == drive(second, seed=unseeded.np_random_seed)
    first.np_random, second.np_random = np.random.default_rng(5), np.random.default_rng(5)
    assert drive(first) == drive(second)


def test_a_list_of_seeds_may_hold_none():
    native, singles = gymnasium.make_vec(ID, 3), gymnasium.make_vec(ID, 3, "sync")
    assert drive(native, seed=[4, 2**70, 6]) == drive(singles, seed=[4, 2**70, 6])
    assert drive(native, seed=[None, 9, None]) == drive(singles, seed=[None, 9, None])
    assert native.np_random_seed == singles.np_random_seed == (4, 9, 6)
    fresh = gymnasium.make_vec(ID, 3)
    assert drive(fresh, seed=[None, 9, None]) == drive(singles, seed=list(fresh.np_random_seed))
    with pytest.raises(SmartcabError, match="seed must be"):
        native.reset(seed=[1, -1, 1])


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere Taxi-v4 needs a __main__ guard too")
@pytest.mark.parametrize("first", ["", "from smartcab.model import SmartcabModel"])
def test_the_async_vector_env_works_in_a_plain_script(tmp_path, first):
    (script := tmp_path / "plain.py").write_text(
        f"import gymnasium\n{first}\nenv = gymnasium.make_vec({ID!r}, 2, 'async')\n"
        "print(env.reset(seed=1)[0])\nenv.close()"
    )
    printed = subprocess.check_output([sys.executable, script], text=True, timeout=120)
    assert printed.strip() == str(gymnasium.make_vec(ID, 2).reset(seed=1)[0])
