"""The tab that every task shares."""
