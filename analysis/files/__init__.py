"""Runs, policies and logs on disk: ours and the original's."""
