"""The PyTorch modules of the networks. Only a fit or a prediction imports them."""
