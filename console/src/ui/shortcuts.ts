import { useEffect, useEffectEvent, useSyncExternalStore } from "react";
import { createKeybindingsHandler } from "tinykeys";
import { recall } from "../stored";

export interface Shortcut {
  keys: string;
  description: string;
  act: () => void;
}

/** In rising order of precedence. */
let active: readonly Shortcut[] = [];
let handle: (event: KeyboardEvent) => void = () => {};
const listeners = new Set<() => void>();

/** Whether a sign such as "/" needs Shift depends on the keyboard. */
const spellings = (keys: string) => (/^\W$/.test(keys) ? [keys, `Shift+${keys}`] : [keys]);

function publish(shortcuts: readonly Shortcut[]) {
  active = shortcuts;
  // Sequences come first, so that the "r" of "g r" is not also a page's own "r".
  const ordered = shortcuts.toSorted((a, b) => b.keys.split(" ").length - a.keys.split(" ").length);
  const bindings = ordered.flatMap(({ keys, act }) =>
    spellings(keys).map((spelling) => [
      spelling,
      (event: KeyboardEvent) => {
        if (event.defaultPrevented) return;
        event.preventDefault();
        act();
      },
    ]),
  );
  handle = createKeybindingsHandler(Object.fromEntries(bindings));
  for (const listener of listeners) listener();
}

addEventListener("keydown", (event) => {
  const typing =
    event.target instanceof Element && event.target.closest("input, textarea, select, dialog[open]");
  if (!typing && recall("shortcuts") !== "off") handle(event);
});

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function useActiveShortcuts(): readonly Shortcut[] {
  return useSyncExternalStore(subscribe, () => active);
}

/**
 * Binds keys ("a", "g i", "Shift+A") while the component is shown, and lists them in the help.
 * Of two bindings of the same keys the later one acts, unless it is a fallback.
 */
export function useShortcut(
  keys: string,
  description: string,
  action: () => void,
  enabled: boolean | "fallback" = true,
): void {
  const act = useEffectEvent(action);
  useEffect(() => {
    if (!enabled) return;
    const shortcut = { keys, description, act: () => act() };
    publish(enabled === "fallback" ? [shortcut, ...active] : [...active, shortcut]);
    return () => publish(active.filter((other) => other !== shortcut));
  }, [keys, description, enabled]);
}
