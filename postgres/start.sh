#!/usr/bin/env bash
# Creates the database on the first start, and takes OWNER_PASSWORD and GATEWAY_PASSWORD on every start,
# so that the data can be read with whatever the Secret holds now.
set -euo pipefail
: "${OWNER_PASSWORD:?is not set}" "${GATEWAY_PASSWORD:?is not set}"

if [[ ! -e $PGDATA ]]; then # built aside, so that an interrupted start leaves no half of a database
    rm -rf "$PGDATA.draft"
    initdb --pgdata "$PGDATA.draft" --username postgres --auth reject --no-instructions \
        --encoding UTF8 --locale C --locale-provider builtin --builtin-locale C.UTF-8
    mv "$PGDATA.draft" "$PGDATA"
fi
chmod 700 "$PGDATA"            # Kubernetes opens a volume to its group, and Postgres refuses that
rm -f "$PGDATA/postmaster.pid" # its pid belongs to a container that has gone

# The superuser has no password, and can come only from inside this container.
cat >/tmp/pg_hba.conf <<HBA
local all postgres trust
host agentguard agentguard,agentguard_gateway all scram-sha-256
HBA
settings=(
    --hba_file=/tmp/pg_hba.conf --unix_socket_directories=/tmp --log_checkpoints=off
    --max_wal_size=256MB
    --log_min_error_statement=panic # a failed statement may hold an agent's text, or a password
)

pg_ctl start --silent --timeout 3600 --options "${settings[*]} --listen_addresses="
psql --quiet --set ON_ERROR_STOP=1 --username postgres --dbname postgres <<'SQL'
\getenv owner OWNER_PASSWORD
\getenv gateway GATEWAY_PASSWORD
SELECT format('CREATE ROLE %I LOGIN', name) FROM unnest('{agentguard,agentguard_gateway}'::text[]) AS name
    WHERE to_regrole(name) IS NULL \gexec
ALTER ROLE agentguard PASSWORD :'owner';
ALTER ROLE agentguard_gateway PASSWORD :'gateway';
SELECT 'CREATE DATABASE agentguard OWNER agentguard'
    WHERE NOT EXISTS (SELECT FROM pg_database WHERE datname = 'agentguard') \gexec
\connect agentguard
SET client_min_messages = warning;
CREATE EXTENSION IF NOT EXISTS vector;
SQL
pg_ctl stop --silent --timeout 3600

exec postgres "${settings[@]}" --listen_addresses='*'
