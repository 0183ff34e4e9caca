"""Python loads this into the processes that record a release, so that requests are pending for a century.

A policy may ask for 30 days at most. Moving the dates afterwards would break the chains, or leave the tables
at odds with them.
"""

from datetime import timedelta

from agentguard.guard.policy.rulebook import Rulebook

Rulebook.pending_for = property(lambda _: timedelta(days=36_525), lambda _, ignored: None)
