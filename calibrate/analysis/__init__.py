"""Pure functions over several runs, or over a whole suite: compare, rank, pool, split and misses."""
