-- The knowledge base. All text here is redacted. What is searched of it is in the index's own tables.

CREATE TABLE knowledge_sources (
    namespace text NOT NULL,
    name      text COLLATE "C" NOT NULL,
    origin    text NOT NULL, -- the folder that its files came from, or empty
    PRIMARY KEY (namespace, name)
);

CREATE TABLE knowledge_documents (
    id          text COLLATE "C" PRIMARY KEY,
    namespace   text NOT NULL,
    source      text COLLATE "C" NOT NULL,
    path        text COLLATE "C" NOT NULL,
    title       text NOT NULL,
    kind        text NOT NULL,
    names       text[] NOT NULL, -- what a link may call it
    revision    integer NOT NULL,
    text        text NOT NULL,
    digest      text NOT NULL, -- keyed, since it is of the text before redaction
    cut_version integer NOT NULL,
    characters  integer NOT NULL,
    chunks      integer NOT NULL,
    by_hand     boolean NOT NULL, -- uploaded or edited, so no file speaks for it
    added_by    text NOT NULL,
    updated     timestamptz NOT NULL DEFAULT now(),
    removed     boolean NOT NULL DEFAULT false,
    removed_by  text NOT NULL DEFAULT '', -- empty if it was removed because its file had gone
    UNIQUE (namespace, source, path),
    FOREIGN KEY (namespace, source) REFERENCES knowledge_sources
);
CREATE INDEX ON knowledge_documents USING gin (names);
CREATE INDEX ON knowledge_documents (cut_version) WHERE NOT removed;

CREATE TABLE knowledge_chunks (
    id          text COLLATE "C" PRIMARY KEY,
    document_id text COLLATE "C" NOT NULL REFERENCES knowledge_documents ON DELETE CASCADE,
    position    integer NOT NULL,
    heading     text NOT NULL,
    first_line  integer NOT NULL,
    last_line   integer NOT NULL,
    text        text NOT NULL,
    searched    text NOT NULL,
    links       text[] NOT NULL
);
CREATE INDEX ON knowledge_chunks (document_id, position);

-- What a worker last said of its embedding model, since a gateway loads none.
CREATE TABLE knowledge_embedder (
    only_row    boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    state       text NOT NULL CHECK (state IN ('loading', 'working', 'failed', 'off')),
    model       text NOT NULL,
    fingerprint text NOT NULL,
    problem     text NOT NULL,
    fix         text NOT NULL,
    reported    timestamptz NOT NULL DEFAULT now()
);
