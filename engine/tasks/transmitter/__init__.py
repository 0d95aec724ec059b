"""Telling a healthy transmitter output from each kind of distortion."""
