"""How numerical work is run: array types, compiling, threads and shards."""
