"""The learners. A built-in one is fitted on one thread, and kept as arrays."""
