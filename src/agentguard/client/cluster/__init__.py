"""A person's way to a cluster's ledger: through its API server, and under their own roles."""
