import type { EventSourceMessage } from "eventsource-parser";
import { useEffect, useRef, useState } from "react";
import { recheckSession } from "./client";
import { ApiError, isPassing } from "./errors";
import { pause } from "./refresh";
import type { components } from "./schema";
import { listen, useHidden } from "./stream";

type Schemas = components["schemas"];
export type Followed = Schemas["InvestigationStatus"] & { events: Schemas["NodeEvent"][] };

const RETRY_MS = 1000;

export const hasEnded = (phase: Schemas["InvestigationPhase"]) =>
  ["answered", "declined", "cancelled", "failed"].includes(phase);

/** One investigation as it goes on, in a query's shape. Its stream ends with it: `refetch` after steering it. */
export function useInvestigation(id: string) {
  const [data, setData] = useState<Followed>();
  const [error, setError] = useState<unknown>();
  const [attempt, setAttempt] = useState(0);
  const heard = useRef<Followed["events"]>([]);
  const hidden = useHidden();
  useEffect(() => {
    if (hidden) return;
    const stopper = new AbortController();
    const stop = stopper.signal;
    let ended = false;
    function onEvent({ event, data }: EventSourceMessage) {
      if (stop.aborted) return;
      if (event === "node") {
        heard.current = [...heard.current, JSON.parse(data)];
        setData((known) => known && { ...known, events: heard.current });
      } else if (event === "status") {
        const status: Schemas["InvestigationStatus"] = JSON.parse(data);
        ended = hasEnded(status.investigation.phase);
        setData({ ...status, events: heard.current });
      }
    }
    async function follow() {
      const path = `/api/v1/investigations/${encodeURIComponent(id)}/events`;
      while (!stop.aborted && !ended) {
        const lastEventId = heard.current.at(-1)?.seq.toString();
        const failure = await listen(path, {
          lastEventId,
          stop,
          onEvent,
          onOpen: () => setError(undefined),
        }).catch((error: unknown) => error);
        if (failure instanceof ApiError && !stop.aborted) {
          setError(failure);
          if (failure.status === 401) recheckSession();
          if (!isPassing(failure)) return;
        }
        await pause(RETRY_MS);
      }
    }
    void follow();
    return () => stopper.abort();
  }, [id, hidden, attempt]);
  return { data, error, refetch: () => setAttempt((count) => count + 1) };
}
