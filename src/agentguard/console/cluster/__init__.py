"""The console on a cluster. It has no rights of its own: each call carries a person's credentials."""
