import { api, type Schema } from "../api";

export type Outline = Schema<"RunOutline">;
export type CheckStatus = Schema<"CheckRun">["status"];

export function useOutline(run: string, enabled = true) {
  return api.useQuery(
    "get",
    "/api/v1/runs/{run_id}/outline",
    { params: { path: { run_id: run } } },
    { enabled },
  );
}
