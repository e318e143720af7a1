"""The Q-table, its features, the schedules, and the learners beyond plain Q-learning."""
