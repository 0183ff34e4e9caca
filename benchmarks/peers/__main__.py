"""Measures AgentGuard beside three peers, each pinned and installed apart from it."""

import argparse

from benchmarks.peers import history, hook, throughput
from benchmarks.stacks import temporary_stack

PARTS = {"throughput": throughput.compare, "history": history.compare, "hook": hook.compare}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=PARTS, help="by default, all")
    chosen = parser.parse_args().part
    with temporary_stack() as home:
        for name in [chosen] if chosen else PARTS:
            PARTS[name](home)


if __name__ == "__main__":
    main()
