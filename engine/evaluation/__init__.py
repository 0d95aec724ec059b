"""Splits, verdicts and scores."""
