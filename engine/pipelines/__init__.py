"""From files to trained models and to predictions: one pipeline for recordings, and one for tables."""
