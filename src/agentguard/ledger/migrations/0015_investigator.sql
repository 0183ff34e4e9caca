-- A role of its own may not change when a request expires. This lets it end those of an investigator's calls.
CREATE FUNCTION withdraw_held_calls(run text) RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = agentguard, pg_temp AS $$
    UPDATE requests SET expires = least(expires, clock_timestamp())
    WHERE run_id = run COLLATE "C" AND state IN ('pending', 'approved')
      AND (SELECT replace(replace(body, '\\', ''), '\u', '')::jsonb ? 'investigation' -- jsonb refuses some escapes
           FROM events WHERE run_id = run COLLATE "C" AND seq = 1)
$$;
REVOKE EXECUTE ON FUNCTION withdraw_held_calls FROM PUBLIC;
