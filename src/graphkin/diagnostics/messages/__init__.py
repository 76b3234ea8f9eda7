"""The wording of every diagnostic. Each module holds the `MESSAGES` of one subject."""
