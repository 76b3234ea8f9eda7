"""Readers of expression matrices, labels, constraints and sample metadata."""
