"""Connections, the database's clock, and Postgres's failures in our own words."""

import time
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager
from datetime import UTC, datetime
from typing import Any, LiteralString, Self

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.rows import DictRow, dict_row
from psycopg.types.string import StrDumperUnknown
from psycopg_pool import AsyncConnectionPool

from agentguard.errors import AgentGuardError, InvalidInputError, NotFoundError, UnavailableError
from agentguard.metrics import LEDGER_ERRORS

Connection = psycopg.AsyncConnection[DictRow]
Cursor = psycopg.AsyncCursor[DictRow]
Parameters = Sequence[Any] | Mapping[str, Any]

CHANNEL = "agentguard"
_DEFAULTS = {
    "connect_timeout": 3,
    "keepalives_idle": 10,
    "tcp_user_timeout": 10_000,
    "target_session_attrs": "primary",  # a connection to a standby stays open, and every write on it fails
}
# An answer promises that its commit is on disk, whatever the server's own default.
_SESSION = """
SET search_path = agentguard;
SET enable_seqscan = off; -- a plan that was cached while a table was small stays as it grows
SET jit = off; -- before Postgres 18, a scan that cannot be avoided then looks dear enough to compile
SET client_encoding = UTF8;
SET datestyle = ISO; -- psycopg reads no other style of either
SET intervalstyle = postgres;
SET timezone = UTC;
SET lock_timeout = '5s';
SET idle_in_transaction_session_timeout = '10s';
SET default_transaction_isolation = 'read committed';
SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'
"""


@contextmanager
def worded_failures() -> Iterator[None]:
    try:
        yield
    except psycopg.errors.DiskFull:
        LEDGER_ERRORS.inc()
        raise UnavailableError("The ledger's disk is full", fix="Free some space.") from None
    except psycopg.Error as error:
        LEDGER_ERRORS.inc()
        reason = error.diag.message_primary or str(error).partition("\n")[0]
        raise UnavailableError(f"The ledger's database failed ({reason})") from error


class Database:
    def __init__(self, url: str) -> None:
        try:
            settings: dict[str, Any] = {**_DEFAULTS, **conninfo_to_dict(url)}
        except psycopg.ProgrammingError:  # its message may repeat the password
            raise InvalidInputError(
                "is not a Postgres address",
                place="AGENTGUARD_DATABASE_URL",
                fix="Write it as postgresql://USER:PASSWORD@HOST/DATABASE.",
            ) from None
        self._conninfo = make_conninfo(**settings, fallback_application_name="agentguard")
        self._offset: float | None = None  # of the database's clock from the steady one
        self._pool = AsyncConnectionPool[Connection](
            self._conninfo,
            kwargs={"autocommit": True, "row_factory": dict_row},
            configure=_configure,
            check=AsyncConnectionPool.check_connection,
            min_size=1,
            max_size=8,
            timeout=3,
            reconnect_timeout=1,  # then the next caller tries afresh, with no back-off to sit out
            open=False,
        )

    async def __aenter__(self) -> Self:
        await self._pool.open()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._pool.close(timeout=1)

    def now(self) -> datetime:
        """By the database's clock, so that replicas agree on when an approval lapses."""
        if self._offset is None:
            return datetime.now(UTC)
        return datetime.fromtimestamp(_steady_time() + self._offset, UTC)

    async def read_clock(self, connection: Connection) -> None:
        before = _steady_time()
        [row] = await rows_of(connection, "SELECT clock_timestamp() AS now")
        if (taken := _steady_time() - before) < 0.5:
            self._offset = row["now"].timestamp() - (before + taken / 2)

    async def connect(self) -> Connection:
        """A connection of the caller's own, outside the pool."""
        connection = await Connection.connect(self._conninfo, autocommit=True, row_factory=dict_row)
        await _configure(connection)
        return connection

    def pool_for_checkpoints(self) -> AsyncConnectionPool[Connection]:
        """LangGraph's own: it prepares no statement, and takes no connection from the ledger's."""
        return AsyncConnectionPool[Connection](
            self._conninfo,
            kwargs={"autocommit": True, "row_factory": dict_row, "prepare_threshold": None},
            configure=_configure,
            check=AsyncConnectionPool.check_connection,
            min_size=1,
            timeout=3,
            open=False,
        )

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Connection]:
        with worded_failures():
            async with self._pool.connection() as connection, connection.transaction():
                yield connection

    async def rows(self, query: LiteralString, parameters: Parameters = ()) -> list[DictRow]:
        with worded_failures():
            async with self._pool.connection() as connection:
                return await rows_of(connection, query, parameters)


async def rows_of(connection: Connection, query: LiteralString, parameters: Parameters = ()) -> list[DictRow]:
    cursor = await connection.execute(query, parameters)
    return await cursor.fetchall() if cursor.description else []


def id_range(kind: str, start: str) -> tuple[str, str]:
    """The bounds of the ids that begin with `start`, where `run_` and its like may be left off."""
    start = start.strip().lower().removeprefix(f"{kind}_")
    if not (start.isascii() and start.isalnum()):
        raise InvalidInputError(f"That is not an id: one looks like {kind}_3f9a61c07be24d58a1c2")
    return f"{kind}_{start}", f"{kind}_{start}~"


def only_match(rows: list[DictRow], what: str, start: str, *, listed_by: str) -> DictRow:
    if len(rows) == 1:
        return rows[0]
    error: type[AgentGuardError] = InvalidInputError if rows else NotFoundError
    problem = f"More than one {what} starts with {start}" if rows else f"There is no {what} {start}"
    raise error(problem, fix=f"See `{listed_by}`.")


def _steady_time() -> float:
    """Nobody can set it, and it counts a laptop's sleep. On macOS, CLOCK_MONOTONIC does both."""
    return time.clock_gettime(getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC))


class _StorableText(StrDumperUnknown):
    """Postgres's text holds no NUL and no lone surrogate. What must stay exact is stored as ASCII JSON."""

    def dump(self, obj: str) -> bytes:
        return obj.replace("\0", "\N{REPLACEMENT CHARACTER}").encode(errors="replace")


async def _configure(connection: Connection) -> None:
    connection.adapters.register_dumper(str, _StorableText)
    await connection.execute(_SESSION)
