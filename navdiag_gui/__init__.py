"""The NavDiag window. It shows what the engine computes."""
