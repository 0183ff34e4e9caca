import { api } from "../api";

/** A worker opens every MCP server to answer these, so they are asked once for each visit to a page. */
const COSTLY = { staleTime: "static", gcTime: 1000 } as const;

export const useSkills = () => api.useQuery("get", "/api/v1/skills", {}, COSTLY);
export const useTools = () => api.useQuery("get", "/api/v1/tools", {}, COSTLY);
