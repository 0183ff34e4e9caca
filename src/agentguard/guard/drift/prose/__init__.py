"""Reads plain English: what a user forbids or asks for, and what an agent claims.

A small grammar, not a model: the same words must give the same answer on every replica and in every replay.
Patterns here only ever see one sentence of bounded length, so the cost is linear in the text.
"""
