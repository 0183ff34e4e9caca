-- The investigator's memory. No key refers to a run, a plan or an investigation: a memory outlives them.
CREATE TABLE memories (
    namespace    text NOT NULL,
    id           text COLLATE "C" NOT NULL, -- follows from the source id
    kind         text NOT NULL CHECK (kind IN ('working', 'episodic', 'semantic', 'procedural')),
    origin       text NOT NULL CHECK (origin IN ('person', 'recovery', 'investigation')),
    source_id    text COLLATE "C" NOT NULL,
    imported     boolean NOT NULL, -- then only a person removes it
    fingerprints text[] NOT NULL, -- of the runs that it tells of
    created      timestamptz NOT NULL,
    expires      timestamptz,
    body         text NOT NULL,
    PRIMARY KEY (namespace, id)
);
CREATE INDEX ON memories (namespace, imported, kind, created);
CREATE INDEX ON memories (expires) WHERE expires IS NOT NULL;

-- Verified plans that have been seen to, so that one whose memory was forgotten is not learned again.
CREATE TABLE learned_plans (
    plan_id text COLLATE "C" PRIMARY KEY REFERENCES plans ON DELETE CASCADE
);

-- A recovery's job ends by learning from the verified plans, so those from before get one more.
INSERT INTO jobs (kind, namespace, lane, run_id)
SELECT DISTINCT 'recover', namespace, 'slow', run_id FROM plans WHERE phase = 'verified'
ON CONFLICT DO NOTHING;
