"""Scores of a ranking, and intervals around any score."""
