"""The web page for people, and its HTTP API. It reaches the ledger only as the person who asks."""
