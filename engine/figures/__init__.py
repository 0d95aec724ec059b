"""Figures as plain data, and the figures of signals, tables and scores. The window and reports draw them."""
