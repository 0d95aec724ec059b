"""The paper's method, `sdae-codes`, and its three baselines."""
