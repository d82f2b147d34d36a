"""The `methods` of a config: its headings, steps and sweeps."""
