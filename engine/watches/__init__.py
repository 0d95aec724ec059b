"""The workspace's watches: each an asset's live source, run with no window, and shown by any console."""
