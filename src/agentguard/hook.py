"""`agentguard-hook`: hands a client's hook payload to the sidecar, and prints the answer.

It starts twice for every tool call, so until something fails it imports only what the interpreter
has loaded already, and `_socket`. `socket` and `json` together would double its cost.
The framing is described in `agentguard.sidecar.framing`.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import os
import sys

HELP = """\
Usage: agentguard-hook claude-code|codex|gemini-cli --mode enforce|observe
                       [--wait SECONDS] [--run FILE]

  Asks AgentGuard about one hook event of an agent client. The client's JSON
  comes on standard input, and the answer goes to standard output.
  `agentguard hooks install` puts this command in the client's settings.

Options:
  --mode enforce  Block what policy forbids. If AgentGuard fails, block the call.
  --mode observe  Block nothing, unless the run itself is in enforce.
  --wait SECONDS  How long a held call waits for a person before the agent hears
                  "pending, not run". Default: 30. Set the client's time-out for
                  the hook at least 30 seconds higher.
  --run FILE      An AgentRun manifest with the run's goal, check, scope and
                  budgets. It is read when the session's run starts.
  -h, --help      Show this message.

Environment:
  AGENTGUARD_HOME  The state folder. Default: ~/.agentguard
  TRACEPARENT      The span of the agent's trace that exported decisions join.

Exit status:
  0  The answer, which may be a denial, is on standard output.
  2  The input could not be understood, so the call is blocked.

Start AgentGuard first, with `agentguard up --detach`.
"""

# Each client, and the variable in which it names the folder that its session started in.
CLIENTS = {"claude-code": "CLAUDE_PROJECT_DIR", "codex": "", "gemini-cli": "GEMINI_PROJECT_DIR"}
MAX_PAYLOAD_BYTES = 64 * 2**20
LONGEST_WAIT_SECONDS = 86_400
SILENCE_SECONDS = 10  # a sidecar at work sends a heartbeat each second
SLACK_SECONDS = 20  # beyond --wait, for all the rest
START_IT = "Start it with `agentguard up --detach`."


class HookError(Exception):
    """Worded for the agent and its user."""


def main() -> int:
    words = sys.argv[1:]
    if "-h" in words or "--help" in words:
        sys.stdout.write(HELP)
        return 0
    if os.isatty(0):
        sys.stderr.write(HELP)
        return 2
    client, flags = _split(words)
    payload = b""
    try:
        for number in (_signal.SIGALRM, _signal.SIGTERM, _signal.SIGINT, _signal.SIGHUP):
            _signal.signal(number, _interrupt)
        _signal.alarm(SILENCE_SECONDS)
        payload = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)
        _check(client, flags, payload)
        _signal.alarm(int(_wait(flags)) + SLACK_SECONDS)
        answer = _ask(client, flags, payload)
        _signal.alarm(0)
    except Exception as error:
        problem = str(error) if isinstance(error, HookError) else f"The hook crashed ({error!r})."
        return _fail(client, flags, payload, problem)
    sys.stdout.buffer.write(answer)
    sys.stdout.buffer.flush()
    os._exit(0)  # tearing the interpreter down would cost a tenth of the call


def _interrupt(number: int, _frame: object) -> None:
    if number == _signal.SIGALRM:
        raise HookError("No answer came in time. Run `agentguard doctor`.")
    raise HookError("The hook was stopped before it had an answer.")


def _split(words: list[str]) -> tuple[str, dict[str, str]]:
    """Never fails: even a wrong command line has to tell us its mode."""
    client, flags, rest = "", dict[str, str](), words[::-1]
    while rest:
        word = rest.pop()
        if not client and not word.startswith("-"):
            client = word
            continue
        name, equals, value = word.partition("=")
        if not equals and rest and not rest[-1].startswith("--"):
            value = rest.pop()
        flags[name] = "" if name in flags else value
    return client, flags


def _check(client: str, flags: dict[str, str], payload: bytes) -> None:
    see_help = "See `agentguard-hook --help`."
    if client not in CLIENTS:
        raise HookError(f"The client should be claude-code, codex or gemini-cli, not {client!r}. {see_help}")
    for name, value in flags.items():
        if name not in ("--mode", "--wait", "--run"):
            raise HookError(f"{name} is not an option of the hook. {see_help}")
        if not value:
            raise HookError(f"{name} takes exactly one value. {see_help}")
    if flags.get("--mode") not in ("enforce", "observe"):
        raise HookError(f"--mode should be enforce or observe. {see_help}")
    if len(payload) > MAX_PAYLOAD_BYTES:
        raise HookError(f"The hook's input is over {MAX_PAYLOAD_BYTES >> 20} MiB. Split the call.")


def _wait(flags: dict[str, str]) -> float:
    try:
        if 0 <= (seconds := float(flags.get("--wait", 30))) <= LONGEST_WAIT_SECONDS:
            return seconds
    except ValueError:
        pass
    raise HookError(f"--wait should be a number of seconds from 0 to {LONGEST_WAIT_SECONDS}.")


def _guard_home() -> str:
    return os.path.expanduser(os.environ.get("AGENTGUARD_HOME") or "~/.agentguard")


def _ask(client: str, flags: dict[str, str], payload: bytes) -> bytes:
    fields = {
        "client": client,
        "mode": flags["--mode"],
        "wait": _wait(flags),
        "run": os.path.abspath(flags["--run"]) if "--run" in flags else "",
        "home": os.path.expanduser("~"),
        "project": os.environ.get(CLIENTS[client], ""),
        "traceparent": os.environ.get("TRACEPARENT", "")[:512],
    }
    header = os.fsencode("".join(f"{name}={value}\0" for name, value in fields.items()))
    folder = os.path.join(_guard_home(), "run")
    address = os.path.join(os.readlink(folder) if os.path.islink(folder) else folder, "sidecar.sock")
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    try:
        connection.settimeout(SILENCE_SECONDS)
        connection.connect(address)
        connection.sendall(b"agentguard/1 %d %d\n%b%b" % (len(header), len(payload), header, payload))
        return _receive(connection)
    except TimeoutError:
        raise HookError(f"The sidecar at {address} is stuck. Run `agentguard doctor`.") from None
    except OSError as error:
        why = error.strerror or error
        raise HookError(f"AgentGuard is not running at {address} ({why}). {START_IT}") from None
    finally:
        connection.close()  # which tells the sidecar to stop waiting


def _receive(connection: _socket.socket) -> bytes:
    reply = b""
    while chunk := connection.recv(2**16):
        reply = (reply + chunk).lstrip(b"\n")
        if not reply and _abandoned():
            raise HookError("The client has gone.")
    status, _, body = reply.partition(b"\n")
    if status == b"answer %d" % len(body):
        return body
    if status == b"failure %d" % len(body):
        raise HookError(body.decode(errors="replace"))
    raise HookError(f"AgentGuard stopped before it answered. {START_IT}")


def _abandoned() -> bool:
    """A hook that outlived its client would use up an approval on a call that nobody runs."""
    import select

    output = select.poll()
    output.register(1, select.POLLERR | select.POLLHUP)
    return bool(output.poll(0))


def _fail(client: str, flags: dict[str, str], payload: bytes, problem: str) -> int:
    """Every failure ends here, the sidecar's too, so this alone chooses between open and closed."""
    enforced = flags.get("--mode") != "observe"
    try:
        _signal.alarm(SLACK_SECONDS // 4)
        from importlib import import_module

        from agentguard.adapters.failing import session_id

        failure = import_module(f"agentguard.adapters.{client.replace('-', '_')}.failure")
        enforced = enforced or _run_is_enforced(client, session_id(payload), flags.get("--run"))
        answer: bytes | None = failure.answer(payload, problem, enforced=enforced)
    except Exception:
        # With no adapter to ask, only a stop is let through: refusing it would trap the agent.
        stopping = b'"stop_hook_active"' in payload and b'"tool_input"' not in payload
        answer = None if enforced and not stopping else b"{}"
    _signal.alarm(0)
    if sys.stderr:
        sys.stderr.write(f"agentguard-hook: {problem}\n")
    sys.stdout.buffer.write(answer or b"")
    return 2 if answer is None else 0  # every client takes 2, with words on stderr, as a block


def _run_is_enforced(client: str, session_id: str, run_file: str | None) -> bool:
    from agentguard.adapters.sessions import enforced_marker

    if os.path.exists(os.path.join(_guard_home(), enforced_marker(client, session_id))):
        return True
    if not run_file or not os.path.isfile(run_file):
        return False
    from agentguard.errors import InvalidInputError
    from agentguard.resources.documents import MAX_MANIFEST_BYTES
    from agentguard.resources.manifests import read_agent_run

    try:
        with open(run_file, "rb") as file:
            return read_agent_run(file.read(MAX_MANIFEST_BYTES + 1), source=run_file).spec.mode == "enforce"
    except (OSError, InvalidInputError):
        return False
