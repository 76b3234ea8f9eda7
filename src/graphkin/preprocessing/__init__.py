"""From raw measurements to prepared values: data type, normalisation, features and batches."""
