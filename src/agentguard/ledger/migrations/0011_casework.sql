-- The cases of `agentguard case`. Past failures, which diagnoses find, are in `cases`.
CREATE TABLE casework (
    id        text COLLATE "C" PRIMARY KEY, -- that of the run, for a run's own case
    namespace text NOT NULL,
    summary   text NOT NULL, -- what its first entry says
    opened    timestamptz NOT NULL DEFAULT now(),
    updated   timestamptz NOT NULL DEFAULT now(),
    closed    boolean NOT NULL DEFAULT false,
    head_seq  integer NOT NULL,
    head_hash text NOT NULL
);
CREATE INDEX ON casework (namespace);

CREATE TABLE casework_entries (
    case_id text COLLATE "C" NOT NULL REFERENCES casework ON DELETE CASCADE,
    seq     integer NOT NULL,
    body    text NOT NULL,
    hash    text NOT NULL,
    PRIMARY KEY (case_id, seq)
);

-- A run is kept while a case that spans it is.
CREATE TABLE casework_runs (
    case_id text COLLATE "C" NOT NULL REFERENCES casework ON DELETE CASCADE,
    run_id  text COLLATE "C" NOT NULL REFERENCES runs,
    PRIMARY KEY (case_id, run_id)
);
CREATE INDEX ON casework_runs (run_id);

-- The requests that ask about a case's step, and not about a call.
CREATE TABLE casework_requests (
    request_id text COLLATE "C" PRIMARY KEY REFERENCES requests ON DELETE CASCADE,
    case_id    text COLLATE "C" NOT NULL REFERENCES casework ON DELETE CASCADE
);
CREATE INDEX ON casework_requests (case_id);

CREATE FUNCTION refuse_change_of_case() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    IF TG_OP = 'DELETE' THEN
        IF NOT EXISTS (SELECT FROM removed JOIN casework ON casework.id = removed.case_id) THEN
            RETURN NULL;
        END IF;
    END IF;
    RAISE 'entries are append-only, and go only with their whole case';
END $$;
CREATE TRIGGER never_changed BEFORE UPDATE OR TRUNCATE ON casework_entries
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change_of_case();
CREATE TRIGGER removed_with_case AFTER DELETE ON casework_entries REFERENCING OLD TABLE AS removed
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change_of_case();
