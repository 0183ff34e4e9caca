import { api, type Schema } from "../api";

export type Request = Schema<"RequestDetail">;
export type Summary = Schema<"RequestSummary">;

const SOONEST_MS = 2_000;
const LATEST_MS = 60_000;

export const canLapse = ({ state }: Summary) => state === "pending" || state === "approved";

/** Nothing is written when a request lapses, so no change is announced. Only the ledger's clock can say that it has. */
function untilOneLapses(requests: Summary[]): number | false {
  const left = requests.filter(canLapse).map(({ expires }) => Date.parse(expires) - Date.now());
  return left.length > 0 && Math.max(SOONEST_MS, Math.min(LATEST_MS, ...left));
}

export function useRequests(settled: boolean) {
  return api.useInfiniteQuery(
    "get",
    "/api/v1/requests",
    { params: { query: { settled } } },
    {
      pageParamName: "offset",
      initialPageParam: 0,
      getNextPageParam: (last: Schema<"RequestList">, _: unknown, offset: unknown) =>
        last.more ? Number(offset) + last.items.length : undefined,
      refetchInterval: ({ state }) => untilOneLapses(requestsIn(state.data)),
    },
  );
}

/** Pages overlap when the list moves between two reads. */
export function requestsIn(data?: { pages: Schema<"RequestList">[] }): Summary[] {
  const every = data?.pages.flatMap((page) => page.items) ?? [];
  return [...new Map(every.map((request) => [request.id, request])).values()];
}

export function useRequest(id: string) {
  return api.useQuery(
    "get",
    "/api/v1/requests/{request_id}",
    { params: { path: { request_id: id } } },
    { enabled: !!id, refetchInterval: ({ state }) => untilOneLapses(state.data ? [state.data] : []) },
  );
}
