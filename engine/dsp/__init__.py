"""Excerpt processing on plain arrays."""
