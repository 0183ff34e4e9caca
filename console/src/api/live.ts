import { createParser } from "eventsource-parser";
import { useEffect, useState, useSyncExternalStore } from "react";
import { recheckSession, send } from "./client";
import { statusOf } from "./errors";
import { pause, refreshAfter, refreshFailed } from "./refresh";

export type Connection = "connecting" | "connected" | "reconnecting" | "refused";

const RETRY_MS = 1000;
const RETRY_REFUSED_MS = 30_000;
/** The server sends a comment every 15 seconds, so this much silence is a connection that died unnoticed. */
const SILENCE_MS = 40_000;

let lastEventId: string | undefined;

/** By fetch, since the browser's EventSource cannot send a token. */
async function listen(stop: AbortSignal, onOpen: () => void) {
  const silence = new AbortController();
  const watch = () => setTimeout(() => silence.abort(), SILENCE_MS);
  let timer = watch();
  const parser = createParser({
    onEvent({ id, event, data }) {
      if (event === "change") refreshAfter(JSON.parse(data));
      lastEventId = id ?? lastEventId;
    },
  });
  function write(text: string) {
    clearTimeout(timer);
    timer = watch();
    parser.feed(text);
  }
  const { body } = await send("/api/v1/changes", {
    headers: lastEventId ? { "Last-Event-ID": lastEventId } : {},
    signal: AbortSignal.any([stop, silence.signal]),
  });
  onOpen();
  await body?.pipeThrough(new TextDecoderStream()).pipeTo(new WritableStream({ write }));
}

async function follow(stop: AbortSignal, tell: (connection: Connection) => void) {
  function onOpen() {
    tell("connected");
    refreshFailed();
  }
  while (!stop.aborted) {
    const status = await listen(stop, onOpen).catch(statusOf);
    if (stop.aborted) return;
    if (status === 401) recheckSession();
    tell(status === 403 ? "refused" : "reconnecting");
    await pause(status === 403 ? RETRY_REFUSED_MS : RETRY_MS);
  }
}

function onVisibility(listener: () => void) {
  document.addEventListener("visibilitychange", listener);
  return () => document.removeEventListener("visibilitychange", listener);
}

/** Keeps what is shown up to date. A hidden tab lets go and resumes, since a browser has six connections to a host. */
export function useLiveUpdates(): Connection {
  const [connection, setConnection] = useState<Connection>("connecting");
  const hidden = useSyncExternalStore(onVisibility, () => document.hidden);
  useEffect(() => {
    if (hidden) return;
    const stop = new AbortController();
    void follow(stop.signal, setConnection);
    return () => stop.abort();
  }, [hidden]);
  return connection;
}
