"""Skills: what to read, call and write for one sort of question. Each is a YAML file."""
