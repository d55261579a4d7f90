"""Threads, workers, memory, progress and the checks of parameters."""
