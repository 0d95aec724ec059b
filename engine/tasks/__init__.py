"""The diagnostic tasks, and the training and inference that they share."""
