"""Training and inference for every task whose input is a recording."""
