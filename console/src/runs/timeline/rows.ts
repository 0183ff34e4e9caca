import { useMemo } from "react";
import type { Schema } from "../../api";
import type { Outline } from "../outline";

export const SHOWN = ["all", "blocked", "drift", "checks", "files", "errors", "calls", "messages"] as const;
export type Shown = "all" | Schema<"Mark">;

interface Sources {
  events: number;
  outline: Outline | undefined;
  /** Seqs that are known to be decisions' before the outline has come. */
  decisions: readonly number[];
  shown: Shown;
  matches: readonly number[] | undefined;
}

/** The seq of each row, in order. Until the outline has come, an event that may be a decision has a row too. */
export function useRows({ events, outline, decisions, shown, matches }: Sources): readonly number[] {
  const known = outline?.decisions ?? decisions;
  const count = outline?.events ?? events;
  const marked = shown === "all" ? undefined : outline?.marks[shown];
  return useMemo(() => {
    const folded = new Set(known);
    const rows =
      marked ?? Array.from({ length: count }, (_, index) => index + 1).filter((seq) => !folded.has(seq));
    if (!matches) return rows;
    const found = new Set(matches.map((seq) => (folded.has(seq) ? seq - 1 : seq)));
    return rows.filter((seq) => found.has(seq));
  }, [known, count, marked, matches]);
}

/** The place of the last row at or before an event, or -1. */
export const placeOf = (rows: readonly number[], seq: number) => rows.findLastIndex((row) => row <= seq);
