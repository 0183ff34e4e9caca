import { keepPreviousData } from "@tanstack/react-query";
import { useMemo } from "react";
import { api, useOffline } from "../../api";
import type { Run } from "../run";
import { type Entry, PAGE, useEntries } from "./pages";

type Sought = { event: string } | { q: string };

/** The seqs of the event with an id, or of those that hold a text. The ledger is asked, or a report is gone through. */
export function useMatches(
  run: Run,
  sought: Sought | undefined,
): { seqs?: readonly number[]; error: unknown } {
  const offline = useOffline();
  const asked = api.useQuery(
    "get",
    "/api/v1/runs/{run_id}/matches",
    { params: { path: { run_id: run.id }, query: sought } },
    {
      enabled: !offline && !!sought,
      placeholderData: sought && "q" in sought ? keepPreviousData : undefined,
    },
  );
  const pages = offline && sought ? Math.ceil(run.events / PAGE) : 0;
  const { entries } = useEntries(
    run.id,
    Array.from({ length: pages }, (_, page) => page * PAGE + 1),
  );
  const embedded = useMemo(() => {
    if (!sought || entries.size < run.events) return undefined;
    return [...new Set(entries.values())].filter((entry) => fits(entry, sought)).map(({ seq }) => seq);
  }, [entries, sought, run.events]);
  return { seqs: offline ? embedded : sought && asked.data?.items, error: asked.error };
}

function fits({ id, tool, line, text, fields, decision }: Entry, sought: Sought): boolean {
  if ("event" in sought) return sought.event === id || sought.event === decision?.id;
  const said = [
    decision?.rule,
    decision?.reason,
    ...(decision?.findings ?? []).map(({ message }) => message),
  ];
  const wanted = sought.q.toLowerCase();
  return [id, tool, line, text, ...Object.values(fields), ...said].some((each) =>
    each?.toLowerCase().includes(wanted),
  );
}
