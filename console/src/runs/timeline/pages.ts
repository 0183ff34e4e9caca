import { useQueries } from "@tanstack/react-query";
import { api, type Schema } from "../../api";

export type Entry = Schema<"Entry">;

/** As the server's: a report holds these pages and no others. */
export const PAGE = 100;
const KEPT_MS = 60_000;

/** The seq that the page of an event comes after. */
export const pageOf = (seq: number) => Math.floor((Math.max(seq, 1) - 1) / PAGE) * PAGE;

/** The entries of the pages that hold these events, by seq. A decision's seq gives the entry that it answers. */
export function useEntries(run: string, seqs: readonly number[]) {
  return useQueries({
    queries: [...new Set(seqs.map(pageOf))].map((after) =>
      api.queryOptions(
        "get",
        "/api/v1/runs/{run_id}/events",
        { params: { path: { run_id: run }, query: { after } } },
        // The ledger only grows, so no page but the last can change.
        { staleTime: ({ state }) => (state.data?.more ? "static" : 0), gcTime: KEPT_MS },
      ),
    ),
    combine,
  });
}

function combine(pages: { data?: Schema<"TimelinePage">; error: unknown; refetch: () => unknown }[]) {
  const entries = new Map<number, Entry>();
  for (const entry of pages.flatMap(({ data }) => data?.items ?? [])) {
    entries.set(entry.seq, entry);
    if (entry.decision) entries.set(entry.decision.seq, entry);
  }
  return { entries, failed: pages.find(({ error }) => error) };
}
