import { type CaseGraph, groupBy, type Node } from "../graph";

export const STANDINGS = ["gap", "checked", "supported", "lastWords", "refuted"] as const;
export type Standing = (typeof STANDINGS)[number];

/** The claims, by what bears on each. As in lint, an agent's last words are no gap: they cannot cite anything. */
export function standings(graph: CaseGraph): Map<Standing, Node[]> {
  const conclusions = new Map(graph.document.graph.conclusions.map((each) => [each.node, each]));
  return groupBy(graph.ofType("claim"), (claim): Standing => {
    const conclusion = conclusions.get(claim.id);
    if (claim.status === "refuted") return "refuted";
    if (conclusion?.has_evidence) return conclusion.checked ? "checked" : "supported";
    return claim.facts.event === "claim" ? "lastWords" : "gap";
  });
}
