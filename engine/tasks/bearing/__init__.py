"""Bearing faults from accelerometer recordings."""
