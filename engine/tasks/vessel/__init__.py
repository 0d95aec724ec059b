"""Recognising enrolled vessels by their sound."""
