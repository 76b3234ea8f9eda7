"""Kinship, the default ranking method."""
