"""The one store: runs, their hash-chained events, requests and resources, in Postgres."""
