"""What an investigator can call: tools that read runs, code and evaluations, and those of MCP servers."""
