"""Fit and check the constants of ranking, and score it against its baselines.

    python scripts/fit_ranking [kinship | networks | modules | annotate | background | direction]

The networks and sets come from the catalogue.
"""

import logging
import os
import sys

# Parallelism is by process.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import annotate
import background
import direction
import kinship
import modules
import networks

EXPERIMENTS = {
    module.__name__: module
    for module in (kinship, networks, modules, annotate, background, direction)
}

if __name__ == "__main__":
    logging.disable(logging.WARNING)
    for name in sys.argv[1:] or EXPERIMENTS:
        EXPERIMENTS[name].run()
