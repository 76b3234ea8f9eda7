"""Reads networks. Each format's module returns `RawEdges`, from which `read` builds a `Network`."""
