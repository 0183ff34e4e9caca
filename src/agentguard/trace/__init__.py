"""The canonical trace: what happened in a run, in words that belong to no vendor."""
