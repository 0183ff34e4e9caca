"""The gateway on a cluster: pods and people are who the API server says they are."""
