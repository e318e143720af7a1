"""Batch runs and sweeps."""
