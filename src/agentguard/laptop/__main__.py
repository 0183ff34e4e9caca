"""The supervisor in the background: what `up --detach` and the user service run."""

import os
import sys

import structlog

from agentguard.errors import AgentGuardError
from agentguard.home import Home
from agentguard.laptop import layout
from agentguard.laptop.parts import daemon_of
from agentguard.laptop.service import saved_environment
from agentguard.laptop.supervisor import Supervisor
from agentguard.logs import configure_logs


def main() -> None:
    home = Home.from_environment()
    try:
        layout.prepare(home)
        log = daemon_of(home, "supervisor")
        log.trim_log()
        with log.log.open("ab") as file:
            os.dup2(file.fileno(), sys.stderr.fileno())
        configure_logs()
        os.environ.update(saved_environment(home))
        Supervisor(home, structlog.get_logger().info).run()
    except (AgentGuardError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
