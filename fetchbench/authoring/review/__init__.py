"""Choosing the answers that a person reviews, and taking their verdicts from a sheet."""
