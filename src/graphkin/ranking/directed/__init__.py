"""Methods for directed networks. Their adjacency matrix has a row for each edge's source."""
