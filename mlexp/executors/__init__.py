"""Executors run jobs in this process, in worker processes, or on a Dask cluster.

Each takes jobs from a `JobQueue`, and hands their records to a `Deliver` function. Every fit has
one BLAS and OpenMP thread, so the numbers do not depend on where it runs.
"""
