"""The overlap of two similarity matrices: the sum over rows of log2 of their intersection's sum."""
