import psycopg


def test_the_database_is_durable_has_pgvector_and_no_tcp_port(database_url):
    with psycopg.connect(database_url) as connection:
        connection.execute("create extension vector")
        assert connection.execute("select '[3,4]'::vector <-> '[0,0]'").fetchone() == (5,)
        names = ("fsync", "synchronous_commit", "listen_addresses")
        assert [connection.execute(f"show {name}").fetchone()[0] for name in names] == ["on", "on", ""]
