-- JSON is kept as ASCII text, not jsonb: hashes cover its exact bytes, and jsonb refuses NUL.
-- Ids use the "C" collation, so that an index can find one by its first characters.

CREATE TABLE runs (
    id        text COLLATE "C" PRIMARY KEY,
    namespace text NOT NULL DEFAULT 'default',
    name      text NOT NULL DEFAULT '', -- of its AgentRun
    owner     text NOT NULL DEFAULT '', -- on a cluster, the UID of its AgentRun
    pod       text NOT NULL DEFAULT '',
    pod_uid   text NOT NULL DEFAULT '',
    dirty     boolean NOT NULL DEFAULT true, -- changed since the operator last put it in a status
    closed    boolean NOT NULL DEFAULT false, -- by the operator: its pod or its AgentRun is over
    started   timestamptz NOT NULL DEFAULT now(),
    updated   timestamptz NOT NULL DEFAULT now(), -- not indexed, so that an append updates the row in place
    head_seq  integer NOT NULL,
    head_hash text NOT NULL,
    summary   text NOT NULL
) WITH (fillfactor = 70);
CREATE INDEX ON runs (namespace, name);
CREATE INDEX ON runs (owner) WHERE owner <> '';
CREATE INDEX ON runs (owner) WHERE owner <> '' AND dirty;
CREATE INDEX ON runs (namespace, name) WHERE owner <> '' AND NOT closed;

CREATE TABLE events (
    run_id text COLLATE "C" NOT NULL,
    seq    integer NOT NULL,
    id     text COLLATE "C" NOT NULL,
    body   text NOT NULL,
    hash   text NOT NULL,
    PRIMARY KEY (run_id, seq),
    UNIQUE (id, run_id)
);

-- Only a cache: the state after event `seq`, which spares a replica from reading a long run.
CREATE TABLE saved_states (
    run_id text COLLATE "C" PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    seq    integer NOT NULL,
    state  text NOT NULL
);

CREATE TABLE requests (
    id             text COLLATE "C" PRIMARY KEY,
    run_id         text COLLATE "C" NOT NULL REFERENCES runs ON DELETE CASCADE,
    digest         text NOT NULL,
    state          text NOT NULL DEFAULT 'pending' CHECK (state IN ('pending', 'approved', 'used', 'denied')),
    held           text NOT NULL,
    created        timestamptz NOT NULL DEFAULT now(),
    expires        timestamptz NOT NULL,
    decided_by     text NOT NULL DEFAULT '',
    verdict_reason text NOT NULL DEFAULT ''
);
CREATE INDEX ON requests (run_id);
CREATE INDEX ON requests (expires) WHERE state = 'pending';
-- These bind a gateway that has a role of its own. The tables' owner, who records verdicts, is exempt.
ALTER TABLE requests ENABLE ROW LEVEL SECURITY;
CREATE POLICY seen ON requests FOR SELECT USING (true);
CREATE POLICY opened ON requests FOR INSERT WITH CHECK (state = 'pending');
CREATE POLICY used ON requests FOR UPDATE USING (state = 'approved') WITH CHECK (state = 'used');

CREATE TABLE resources (
    namespace  text NOT NULL DEFAULT 'default',
    kind       text NOT NULL,
    name       text NOT NULL,
    uid        text NOT NULL UNIQUE DEFAULT gen_random_uuid(),
    generation integer NOT NULL DEFAULT 1, -- our own count: a change of labels counts too
    manifest   text NOT NULL,
    updated    timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (namespace, kind, name)
);

-- What each decision's policy_revision stood for.
CREATE TABLE policy_revisions (
    revision text PRIMARY KEY,
    document text NOT NULL,
    loaded   timestamptz NOT NULL DEFAULT now()
);

-- The outgoing webhook's queue. A row stays after it is settled, so that nothing is announced twice.
CREATE TABLE notices (
    key       text PRIMARY KEY,
    namespace text NOT NULL,
    run_id    text COLLATE "C" NOT NULL DEFAULT '', -- the row is kept while this run is
    body      text NOT NULL,
    created   timestamptz NOT NULL DEFAULT now(),
    attempts  integer NOT NULL DEFAULT 0,
    due       timestamptz DEFAULT now() -- null once it is sent or given up
);
CREATE INDEX ON notices (namespace) WHERE due IS NOT NULL;

CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    IF TG_OP = 'DELETE' THEN
        IF NOT EXISTS (SELECT FROM removed JOIN runs ON runs.id = removed.run_id) THEN
            RETURN NULL;
        END IF;
    END IF;
    RAISE 'events are append-only, and go only with their whole run';
END $$;
CREATE TRIGGER never_changed BEFORE UPDATE OR TRUNCATE ON events
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER removed_with_run AFTER DELETE ON events REFERENCING OLD TABLE AS removed
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

-- Appends to many runs in one round trip and one commit. An entry is taken only if its run's head is
-- still the one that it was decided on, so no replica can fork a chain or answer from stale memory.
-- Returns the 0-based places of the entries that were not taken.
CREATE FUNCTION append(batch jsonb) RETURNS integer[] LANGUAGE plpgsql AS $$
DECLARE
    entry   jsonb;
    run     text COLLATE "C";
    refused integer[] := '{}';
BEGIN
    FOR place IN 0 .. jsonb_array_length(batch) - 1 LOOP
        entry := batch -> place;
        run := entry ->> 'run';
        UPDATE runs
        SET head_seq = head_seq + jsonb_array_length(entry -> 'events'),
            head_hash = entry -> 'events' -> -1 ->> 'hash',
            summary = coalesce(entry ->> 'summary', summary),
            updated = now(),
            dirty = true
        WHERE id = run AND head_hash = entry ->> 'after'
          AND NOT EXISTS (SELECT FROM events WHERE id = entry ->> 'unless' AND run_id = run);
        IF NOT FOUND THEN
            refused := refused || place;
            CONTINUE;
        END IF;
        INSERT INTO events (run_id, seq, id, body, hash)
        SELECT run, seq, id, body, hash
        FROM jsonb_to_recordset(entry -> 'events') AS added (seq integer, id text, body text, hash text);
        IF entry ? 'opens' THEN
            INSERT INTO requests (id, run_id, digest, held, expires)
            SELECT id, run, digest, held, expires
            FROM jsonb_to_record(entry -> 'opens') AS opened (id text, digest text, held text, expires timestamptz);
        END IF;
        IF entry ? 'uses' THEN
            UPDATE requests SET state = 'used' WHERE id = entry ->> 'uses' AND state = 'approved';
            IF NOT FOUND THEN
                RAISE 'request % is not approved', entry ->> 'uses';
            END IF;
        END IF;
    END LOOP;
    RETURN refused;
END $$;
