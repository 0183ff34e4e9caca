"""What the processes in a cluster share: names, the API server and TLS."""
