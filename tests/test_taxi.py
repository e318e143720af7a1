import gymnasium
import mesa
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smartcab.model import TaxiModel
from smartcab.model.taxi_world import TaxiState, taxi_world

WEST = 3


def trained(**settings):
    model = TaxiModel(**{"rng": 1} | settings)
    model.run_model()
    return model


def test_the_published_state_and_its_transitions():
    assert TaxiState(2, 3, 2, 0).number == 268
    assert TaxiState.of(268) == gymnasium.make("Taxi-v4").unwrapped.decode(268)
    assert taxi_world().transitions.targets[268, :4, 0].tolist() == [368, 168, 288, 248]
    assert taxi_world().optimal_q(0.6)[268, WEST] == pytest.approx(-2.3639511, abs=5e-8)


def test_the_optimum():
    assert list(taxi_world().optimum.summary().values()) == pytest.approx([300, 300, 7.93, 13.07])
    assert taxi_world(rainy=True).optimum.summary()["mean_return"] == pytest.approx(3.9546, abs=5e-5)


def test_the_tutorial_s_recipe_leaves_starts_looping():
    solved = [trained(preset="tutorial", rng=seed).summary()["solved_starts"] for seed in range(20)]
    assert 264 <= np.quantile(solved, 0.25) <= np.quantile(solved, 0.75) <= 278
    assert max(solved) < 290


def test_the_default_recipe_is_optimal_from_every_start():
    summaries = [trained(rng=seed).summary() for seed in range(20)]
    assert {(summary["episodes"], summary["optimal_starts"]) for summary in summaries} == {(200, 300)}


@pytest.mark.parametrize("seed", range(3))
def test_in_the_rain_it_comes_within_one_percent(seed):
    assert trained(rng=seed, rainy=True).summary()["mean_return"] >= 0.99 * 3.9546


def gymnasium_returns(values, starts, **options):
    env, returns = gymnasium.make("Taxi-v4", **options), []
    env.reset(seed=1)
    for state in starts:
        env.reset()
        env.unwrapped.s, total, over = state, 0, False
        while not over:
            state, reward, delivered, truncated, _ = env.step(values[state].argmax())
            total, over = total + reward, delivered or truncated
        returns.append(total)
    return returns


@pytest.mark.parametrize("preset", [None, "tutorial"])
def test_a_policy_scores_the_same_in_gymnasium(preset):
    model = trained(preset=preset)
    judgement = model.world.judge(model.policy.values)
    assert gymnasium_returns(model.policy.values, judgement.starts) == judgement.returns.tolist()


def test_the_rain_is_gymnasium_s():
    world = taxi_world(rainy=True)
    sampled = gymnasium_returns(world.optimal_q(), np.tile(world.starts, 10), is_rainy=True)
    assert np.mean(sampled) == pytest.approx(3.9546, abs=0.2)
    memory = trained(rainy=True, episodes=300, replays=1).policy.memory
    east = [memory.chances[s, 2][memory.targets[s, 2] == s + 20].sum() for s in range(200, 280)]
    assert sum(east) / memory.chances[200:280, 2].sum() == pytest.approx(0.8, abs=0.02)


@given(st.booleans(), st.integers(0, 5), st.integers(1, 300), st.floats(0, 1), st.integers(0, 2**32))
def test_moves_episodes_and_whole_runs_agree(rainy, replays, step_limit, gamma, seed):
    chosen = {"rainy": rainy, "replays": replays, "step_limit": step_limit, "gamma": gamma, "rng": seed, "episodes": 3}
    whole, by_episode, by_move = trained(**chosen), TaxiModel(**chosen), TaxiModel(**chosen)
    while by_episode.running:
        by_episode.step()
    while by_move.running:
        move, _ = by_move.move()
        assert move.target in by_move.world.transitions.targets[move.state, move.action]
    for other in (by_episode, by_move):
        assert other.episodes.equals(whole.episodes)
        assert np.array_equal(other.policy.values, whole.policy.values)


def test_it_runs_under_batch_run_and_a_run_cut_short_is_not_judged():
    done, cut = mesa.batch_run(TaxiModel, {"episodes": [200, 2000], "run_seed": 1}, display_progress=False)
    assert (done["optimal_starts"], cut["optimal_starts"]) == (300, None)
