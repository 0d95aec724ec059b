"""The data panel and the pages of a task whose input is recordings."""
