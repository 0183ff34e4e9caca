import { createParser } from "eventsource-parser";
import { useEffect, useState } from "react";
import { queryClient, send } from "./client";

export type Connection = "connecting" | "connected" | "reconnecting";

const RETRY_MS = 1000;
const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

async function follow(signal: AbortSignal, onConnection: (connection: Connection) => void) {
  const headers = new Headers();
  while (!signal.aborted) {
    try {
      const { body } = await send("/api/v1/changes", { headers, signal });
      onConnection("connected");
      const parser = createParser({
        onEvent({ id }) {
          if (id) headers.set("Last-Event-ID", id);
          void queryClient.invalidateQueries();
        },
      });
      await body
        ?.pipeThrough(new TextDecoderStream())
        .pipeTo(new WritableStream({ write: (text) => parser.feed(text) }));
    } catch {
      // However the stream ended, the remedy is the same.
    }
    if (!signal.aborted) onConnection("reconnecting");
    await pause(RETRY_MS);
  }
}

/** Keeps what is shown up to date. */
export function useLiveUpdates(): Connection {
  const [connection, setConnection] = useState<Connection>("connecting");
  useEffect(() => {
    const stop = new AbortController();
    void follow(stop.signal, setConnection);
    return () => stop.abort();
  }, []);
  return connection;
}
