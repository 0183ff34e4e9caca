"""Features that are off by default. A package, so that one upgrade turns them all on."""
