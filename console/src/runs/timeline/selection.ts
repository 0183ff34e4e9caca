import { useCallback, useMemo } from "react";
import { useParam, useSetParams } from "../../ui";
import type { Run } from "../run";
import { useMatches } from "./matches";

/** A link names an event by its id, as `event`, or by its number, as `seq`. */
export function useSelection(run: Run) {
  const setParams = useSetParams();
  const [event] = useParam("event");
  const [number] = useParam("seq");
  const named = useMatches(
    run,
    useMemo(() => (event ? { event } : undefined), [event]),
  );
  const numbered = Number(number);
  const inRun = Number.isInteger(numbered) && numbered >= 1 && numbered <= run.events;
  return {
    seq: event ? named.seqs?.[0] : inRun ? numbered : undefined,
    asked: Boolean(event || number),
    /** What the link names, if the run has no such event. */
    unknown: event ? (named.seqs?.length === 0 ? event : "") : inRun ? "" : number,
    locating: Boolean(event) && !named.seqs && !named.error,
    error: named.error,
    select: useCallback((seq?: number) => setParams({ seq: seq?.toString(), event: null }), [setParams]),
  };
}
