import type { EventSourceMessage } from "eventsource-parser";
import { useEffect, useState } from "react";
import { recheckSession } from "./client";
import { statusOf } from "./errors";
import { pause, refreshAfter, refreshFailed } from "./refresh";
import { listen, useHidden } from "./stream";

export type Connection = "connecting" | "connected" | "reconnecting" | "refused";

const RETRY_MS = 1000;
const RETRY_REFUSED_MS = 30_000;

let lastEventId: string | undefined;

function onEvent({ id, event, data }: EventSourceMessage) {
  if (event === "change") refreshAfter(JSON.parse(data));
  lastEventId = id ?? lastEventId;
}

async function follow(stop: AbortSignal, tell: (connection: Connection) => void) {
  function onOpen() {
    tell("connected");
    refreshFailed();
  }
  while (!stop.aborted) {
    const status = await listen("/api/v1/changes", { lastEventId, stop, onOpen, onEvent }).catch(statusOf);
    if (stop.aborted) return;
    if (status === 401) recheckSession();
    tell(status === 403 ? "refused" : "reconnecting");
    await pause(status === 403 ? RETRY_REFUSED_MS : RETRY_MS);
  }
}

/** Keeps what is shown up to date. */
export function useLiveUpdates(): Connection {
  const [connection, setConnection] = useState<Connection>("connecting");
  const hidden = useHidden();
  useEffect(() => {
    if (hidden) return;
    const stop = new AbortController();
    void follow(stop.signal, setConnection);
    return () => stop.abort();
  }, [hidden]);
  return connection;
}
