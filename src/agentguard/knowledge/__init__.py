"""A namespace's runbooks, code and logs: how they are cut into chunks, kept, and searched for evidence."""
