"""Reads repositories with libgit2, which runs no hook, filter, textconv or other program."""
