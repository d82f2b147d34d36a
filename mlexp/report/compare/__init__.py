"""The work of `mlexp compare`."""
