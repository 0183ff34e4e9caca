import { api } from "./client";
import { report } from "./offline";

export function useSession() {
  return api.useQuery("get", "/api/v1/session", {}, { enabled: !report });
}

/** How this person starts one of our commands: "agentguard", or "kubectl agentguard". */
export function useCommand(): string {
  return useSession().data?.command ?? "agentguard";
}
