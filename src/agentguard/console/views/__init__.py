"""What the API answers, built by functions that need nothing running, so that a report can use them too."""
