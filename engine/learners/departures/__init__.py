"""Telling, with no labels, where one device's counters depart from their own past. It starts in `norm`.

Arrays are (rows, counters), in the order of time.
"""
