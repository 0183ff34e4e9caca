"""Each vendor's words, turned into canonical events and back. Nothing here reads, writes or connects."""
