"""Steps that change the training rows, for imbalanced labels."""
