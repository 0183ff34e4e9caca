-- The search index. Each worker reads the documents into postings of its own; vectors stay here.

CREATE TABLE collections (
    key       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    namespace text NOT NULL,
    name      text NOT NULL,
    revision  integer NOT NULL DEFAULT 0, -- counts the changes to its documents
    UNIQUE (namespace, name)
);

-- A removed document keeps its row, with no text, so that every worker learns of the removal.
CREATE TABLE documents (
    collection bigint NOT NULL REFERENCES collections ON DELETE CASCADE,
    id         text COLLATE "C" NOT NULL,
    revision   integer NOT NULL,
    text       text,
    tags       text[],
    PRIMARY KEY (collection, id),
    UNIQUE (collection, revision)
);

-- Each has a table of its own, vectors_FINGERPRINT, so no query can compare the vectors of two.
CREATE TABLE embedding_models (
    fingerprint text PRIMARY KEY CHECK (fingerprint ~ '^[0-9a-f]{16}$'),
    used        timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE embedding_progress (
    model      text NOT NULL REFERENCES embedding_models ON DELETE CASCADE,
    collection bigint NOT NULL REFERENCES collections ON DELETE CASCADE,
    revision   integer NOT NULL DEFAULT 0, -- the model's table has every change up to this one
    claimed    timestamptz NOT NULL DEFAULT '-infinity', -- until then, a worker is embedding the next ones
    PRIMARY KEY (model, collection)
);

-- Makes a model's table, and drops those that no worker has used for a day. Returns the schema of pgvector,
-- or NULL without it. A function, since pgvector and the model may come or change after any migration,
-- and a worker's own role may create nothing.
CREATE FUNCTION use_embedding_model(model text, dimensions integer) RETURNS text
LANGUAGE plpgsql SECURITY DEFINER SET search_path = agentguard, pg_temp AS $$
DECLARE
    vectors text := 'vectors_' || model;
    home    text;
    unused  text;
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('agentguard.embedding_models'));
    IF NOT EXISTS (SELECT FROM pg_extension WHERE extname = 'vector') THEN
        BEGIN
            CREATE EXTENSION vector;
        EXCEPTION WHEN insufficient_privilege OR feature_not_supported OR undefined_file THEN
            RETURN NULL;
        END;
    END IF;
    SELECT nspname INTO home FROM pg_extension JOIN pg_namespace ON pg_namespace.oid = extnamespace
        WHERE extname = 'vector' -- a provider may add to the version, as in 0.8.0.google-3
          AND regexp_match(extversion, '^([0-9]+)[.]([0-9]+)')::integer[] >= '{0,8}';
    IF home IS NULL THEN
        RETURN NULL;
    END IF;

    INSERT INTO embedding_models VALUES (model) ON CONFLICT (fingerprint) DO UPDATE SET used = now();
    IF to_regclass(vectors) IS NULL THEN
        DELETE FROM embedding_progress WHERE embedding_progress.model = use_embedding_model.model;
        EXECUTE format(
            'CREATE TABLE %1$I (collection bigint, id text COLLATE "C", revision integer NOT NULL,'
            '    embedding %2$I.vector(%3$s) NOT NULL,'
            '    PRIMARY KEY (collection, id), UNIQUE (collection, revision));'
            'CREATE INDEX ON %1$I USING hnsw (embedding %2$I.vector_ip_ops)', vectors, home, dimensions);
    END IF;
    IF NOT has_table_privilege(session_user, vectors, 'INSERT') THEN
        EXECUTE format('GRANT SELECT, INSERT, DELETE ON %I TO %I', vectors, session_user);
    END IF;
    FOR unused IN DELETE FROM embedding_models WHERE used < now() - interval '1 day' RETURNING fingerprint LOOP
        EXECUTE format('DROP TABLE IF EXISTS %I', 'vectors_' || unused);
    END LOOP;
    RETURN home;
END
$$;
REVOKE ALL ON FUNCTION use_embedding_model FROM PUBLIC;
