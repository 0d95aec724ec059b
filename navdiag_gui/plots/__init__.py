"""Plots that draw the engine's figures and signals."""
