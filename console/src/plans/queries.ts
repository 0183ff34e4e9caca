import { api, type Schema } from "../api";

export type Plan = Schema<"PlanDetail">;

export function usePlan(id: string) {
  return api.useQuery(
    "get",
    "/api/v1/plans/{plan_id}",
    { params: { path: { plan_id: id } } },
    { enabled: !!id },
  );
}
