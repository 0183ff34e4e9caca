"""The floor for a durable answer: the gateway's libraries, one committed row, and nothing else."""

import sys

import grpc
import psycopg
import uvloop

from agentguard.v1 import agent_pb2, agent_pb2_grpc


class Bare(agent_pb2_grpc.AgentServiceServicer):
    def __init__(self, connection):
        self._connection = connection

    async def Submit(self, request, context):  # noqa: N802
        await self._connection.execute("INSERT INTO bare (body) VALUES (%s)", [request.SerializeToString()])
        return agent_pb2.SubmitResponse()


async def serve(address, database_url):
    async with await psycopg.AsyncConnection.connect(database_url, autocommit=True) as connection:
        await connection.execute("CREATE TABLE bare (id bigserial PRIMARY KEY, body bytea)")
        server = grpc.aio.server()
        agent_pb2_grpc.add_AgentServiceServicer_to_server(Bare(connection), server)
        server.add_insecure_port(address)
        await server.start()
        await server.wait_for_termination()


if __name__ == "__main__":
    uvloop.run(serve(*sys.argv[1:]))
