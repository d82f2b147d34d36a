"""Builds a config's steps as estimators, and fits chains of them."""
