"""The diagnostic tasks, a folder for each. `registry` lists them."""
