"""Times Lopsided beside its peers. See docs/benchmarks.md."""
