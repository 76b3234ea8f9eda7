"""The stages of the guided walk, the default method. `model` runs them in order."""
