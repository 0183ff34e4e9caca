import type { Query } from "@tanstack/react-query";
import { queryClient } from "./client";
import type { components } from "./schema";

type Change = components["schemas"]["Change"];
type Key = [
  method: string,
  route: string,
  init?: { params?: { path?: { run_id?: string; case_id?: string } } },
];

/** The routes whose answers each topic can outdate. */
const ROUTES: Record<Change["topic"], RegExp> = {
  requests: /\/(requests|plans|cases)\b/,
  plans: /\/(requests|plans|cases)\b/,
  runs: /\/(runs|cases|policies)\b/,
  cases: /\/cases\b/,
};
const RUN_ID = /^run_[0-9a-f]{20}$/;
const LEAST_PAUSE_MS = 250;

export const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

function isOutdated(query: Query, { topic, ids }: Change): boolean {
  const [, route, init] = query.queryKey as Key;
  const { run_id, case_id } = init?.params?.path ?? {};
  const subject = run_id ?? case_id ?? "";
  const aboutAnotherRun =
    topic === "runs" && ids.length > 0 && RUN_ID.test(subject) && !ids.includes(subject);
  return ROUTES[topic].test(route) && !aboutAnotherRun;
}

const outdated = new Set<Query>();
const refreshing = new Set<Query>();

/**
 * Changes can come faster than answers. So a query is asked once at a time, rests for as long as its answer took,
 * and is asked again if anything changed meanwhile. A slow one holds up no other.
 */
async function refresh(query: Query) {
  outdated.add(query);
  if (refreshing.has(query)) return;
  refreshing.add(query);
  while (outdated.has(query)) {
    if (query.state.fetchStatus === "fetching") await query.promise?.catch(() => undefined);
    outdated.delete(query);
    const started = performance.now();
    await queryClient.invalidateQueries({ predicate: (each) => each === query });
    await pause(Math.max(LEAST_PAUSE_MS, performance.now() - started));
  }
  refreshing.delete(query);
}

export function refreshAfter(change: Change): void {
  queryClient
    .getQueryCache()
    .findAll({ predicate: (query) => isOutdated(query, change) })
    .forEach(refresh);
}

export function refreshFailed(): void {
  queryClient
    .getQueryCache()
    .findAll({ predicate: (query) => query.state.status === "error" })
    .forEach(refresh);
}
