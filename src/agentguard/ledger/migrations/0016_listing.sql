-- Lets a listing read only the latest runs. An index on `updated` itself would be written at every append.
-- This one is written once in ten minutes of a run, and the other appends still update the row in place.
ALTER TABLE runs ADD COLUMN period timestamptz
    GENERATED ALWAYS AS (date_bin('10 minutes', updated, '2000-01-01 00:00+00')) STORED;
CREATE INDEX ON runs (period);
CREATE INDEX ON runs (namespace, period);
