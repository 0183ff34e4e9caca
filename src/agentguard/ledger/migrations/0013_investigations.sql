-- Investigations. Questions get a lane of their own: one waits for no bisect, and holds up no search.
ALTER TABLE jobs DROP CONSTRAINT jobs_lane_check, ADD CHECK (lane IN ('quick', 'slow', 'questions'));

CREATE TABLE investigations (
    id         text COLLATE "C" PRIMARY KEY,
    namespace  text NOT NULL,
    asked      timestamptz NOT NULL DEFAULT now(),
    updated    timestamptz NOT NULL DEFAULT now(),
    phase      text NOT NULL, -- it overrides the one in the body
    body       text NOT NULL,
    state      text NOT NULL DEFAULT '{}', -- the graph's, since a gateway cannot read a checkpoint
    events     integer NOT NULL DEFAULT 0,
    run_names  text[], -- the AgentRuns that the asker may read, or NULL for all
    paused_at  integer, -- how many nodes had finished when it last met a breakpoint
    wish       text NOT NULL DEFAULT '', -- to start again or to cancel, until a worker has done so
    job        bigint, -- the only one that may move it on. One that waits for a person has none
    request_id text COLLATE "C", -- whose verdict it waits for
    failure    text NOT NULL DEFAULT '' -- the error of a job that was given up
);
CREATE INDEX ON investigations (namespace, asked DESC);
CREATE INDEX ON investigations (updated);
CREATE INDEX ON investigations (job) WHERE job IS NOT NULL;
CREATE INDEX ON investigations (request_id) WHERE request_id IS NOT NULL;

CREATE TABLE investigation_events (
    investigation_id text COLLATE "C" NOT NULL REFERENCES investigations ON DELETE CASCADE,
    seq              integer NOT NULL,
    body             text NOT NULL,
    PRIMARY KEY (investigation_id, seq)
);
