"""Compares the methods: what is ranked against what, the tests and the verdicts."""
