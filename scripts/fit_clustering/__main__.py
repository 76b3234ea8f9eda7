"""Fit and check the constants of the default clustering method.

    python scripts/fit_clustering [hyperparameters | k | confidence | assign]

It uses the benchmark config's cohorts, subsets of them, and simulated data.
"""

import logging
import os
import sys

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"  # processes share the work

import assignment
import choice_of_k
import confidence
import hyperparameters

PARTS = {
    "hyperparameters": hyperparameters.run,
    "k": choice_of_k.run,
    "confidence": confidence.run,
    "assign": assignment.run,
}

if __name__ == "__main__":
    logging.disable(logging.WARNING)
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
