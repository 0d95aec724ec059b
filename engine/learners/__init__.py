"""Learners on plain arrays. They know no file and no task, and predict without torch."""
