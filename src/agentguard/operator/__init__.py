"""The operator: specs into the ledger, facts into status, and pods for runs."""
