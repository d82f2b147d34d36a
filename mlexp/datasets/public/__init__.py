"""The public datasets: their catalogue, credit and download."""
