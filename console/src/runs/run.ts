import type { Schema } from "../api";

export type Run = Schema<"RunSummary">;

export const titleOf = (run: Run) =>
  run.goal.trim().replace(/\s+/g, " ") || run.name || run.workspace || run.id;

export const driftOf = (run: Run) => Object.values(run.drift).reduce((sum, count) => sum + count, 0);
