"""What a report reads: the results of runs, and figures quoted from papers."""
