"""What imports what, at one revision. The code is read and never run."""
