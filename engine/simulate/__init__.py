"""Seeded signal generators, for examples and self-checks."""
