"""Ranking genes on a network. Nothing here reads or writes a file.

Entry points: `pipeline` ranks candidates for queries, `evaluation` ranks held-out members of known
sets, `summary` and `tuning` compare methods on those ranks, and `methods` defines what a method is.
"""
