"""Readers of gene lists, result tables, gene sets and identifier mappings."""
