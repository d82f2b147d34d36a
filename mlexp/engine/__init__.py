"""Trials: their keys, how they are evaluated, and where they are stored."""
