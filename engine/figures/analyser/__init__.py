"""The spectrum analyser: from a stretch of a signal to curves in the user's units, with peaks and cursors.

`measuring` estimates a spectrum, `units` scales it, `curve` finds its peaks, and `scene` lays several together.
Frequencies are kept in hertz throughout, and become CPM or orders only where they are shown.
"""
