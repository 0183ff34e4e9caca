"""What the investigator remembers from one question to the next."""
