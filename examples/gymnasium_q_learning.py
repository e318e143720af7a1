"""Plain Q-learning through the Gymnasium environment, then Smartcab's grades and audit."""

import gymnasium
import numpy as np

from smartcab.analysis import audit, findings
from smartcab.envs import as_q_table, grade

WORLD = {"features": "waypoint,light,oncoming,left"}


def train(episodes: int = 4000, alpha: float = 0.1, seed: int = 1) -> np.ndarray:
    env = gymnasium.make("smartcab.envs:Smartcab-v0", **WORLD)
    env.reset(seed=seed)
    rng = np.random.default_rng(seed)
    q = np.zeros((env.observation_space.n, env.action_space.n))
    for episode in range(episodes):
        epsilon = 1 - episode / episodes
        (state, _), over = env.reset(), False
        while not over:
            action = rng.integers(4) if rng.random() < epsilon else q[state].argmax()
            following, reward, arrived, out_of_time, _ = env.step(action)
            q[state, action] += alpha * (reward - q[state, action])
            state, over = following, arrived or out_of_time
    return q


if __name__ == "__main__":
    q = train()
    result = grade(q, seed=1, **WORLD)
    print("Safety {safety}, reliability {reliability}, safe in {safe_states} of 384 states".format_map(result))
    print(*findings(audit(as_q_table(q, **WORLD), "us")), sep="\n")
