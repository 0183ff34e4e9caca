"""A report is the console's own pages, with the answer to each of their requests embedded.

contents.of_recordings(...) or of_ledger(...) -> Contents    what it is about, redacted
answers.answers_of(Contents) -> dict                         the API's documents, by their addresses
page.page_of(Contents) -> bytes                              one HTML file
"""
