"""Hit selection, and the over-representation of known gene sets."""
