import { createParser, type EventSourceMessage } from "eventsource-parser";
import { useSyncExternalStore } from "react";
import { send } from "./client";

/** The server sends a comment every 15 seconds, so this much silence is a connection that died unnoticed. */
const SILENCE_MS = 40_000;

interface Listener {
  lastEventId?: string;
  stop: AbortSignal;
  onOpen: () => void;
  onEvent: (event: EventSourceMessage) => void;
}

/** Reads server-sent events to their end. By fetch, since the browser's EventSource cannot send a token. */
export async function listen(path: string, { lastEventId, stop, onOpen, onEvent }: Listener): Promise<void> {
  const silence = new AbortController();
  const watch = () => setTimeout(() => silence.abort(), SILENCE_MS);
  let timer = watch();
  const parser = createParser({ onEvent });
  function write(text: string) {
    clearTimeout(timer);
    timer = watch();
    parser.feed(text);
  }
  const { body } = await send(path, {
    headers: lastEventId ? { "Last-Event-ID": lastEventId } : {},
    signal: AbortSignal.any([stop, silence.signal]),
  });
  onOpen();
  await body?.pipeThrough(new TextDecoderStream()).pipeTo(new WritableStream({ write }));
}

function onVisibility(listener: () => void) {
  document.addEventListener("visibilitychange", listener);
  return () => document.removeEventListener("visibilitychange", listener);
}

/** A hidden tab lets go of its streams and resumes them, since a browser has six connections to a host. */
export function useHidden(): boolean {
  return useSyncExternalStore(onVisibility, () => document.hidden);
}
