"""Scores of probabilities and decisions, intervals around them, and where to cut."""
