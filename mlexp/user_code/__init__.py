"""Finds, loads, hashes and isolates the code that users name in a config."""
