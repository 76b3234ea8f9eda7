"""General statistics: multiple testing, association and survival."""

ALPHA = 0.05  # the level of every test, and the default threshold of the false discovery rate
