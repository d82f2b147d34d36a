"""Which columns are the labels, and how their cells become a label matrix."""
