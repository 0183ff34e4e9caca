import type { Schema } from "../api";
import type { Followed } from "../api/investigation";

export type Investigation = Schema<"Investigation">;
export type NodeName = Schema<"WorkflowNode">;
export type NodeEvent = Schema<"NodeEvent">;

export interface Progress {
  /** The nodes that have finished, in order. */
  path: NodeName[];
  current?: Pick<NodeEvent, "node" | "happened">;
}

/** Each visit to a node in this round, by the last that was heard of it. */
export function visitsOf({ investigation, events }: Followed): NodeEvent[] {
  const ofRound = events.filter(({ round }) => round === investigation.round);
  const visits = ofRound.filter(
    ({ node, happened }, index) => happened === "finished" || ofRound[index + 1]?.node !== node,
  );
  const abandoned = ({ happened }: NodeEvent) =>
    investigation.phase === "cancelled" && happened !== "finished";
  return visits.filter((visit) => !abandoned(visit));
}

export function progressOf(visits: NodeEvent[]): Progress {
  const last = visits.at(-1);
  return {
    path: visits.filter(({ happened }) => happened === "finished").map(({ node }) => node),
    current: last?.happened === "finished" ? undefined : last,
  };
}

export const callsOf = ({ earlier_changes, tool_calls, compensations }: Investigation) => [
  ...earlier_changes,
  ...tool_calls,
  ...compensations,
];
