import { useEffect, useEffectEvent, useSyncExternalStore } from "react";
import { matchKeyBindingPress, parseKeybinding } from "tinykeys";
import { recall } from "../stored";

export interface Shortcut {
  keys: string;
  description: string;
  act: () => void;
}

/** In rising order of precedence. */
let active: readonly Shortcut[] = [];
const listeners = new Set<() => void>();

function publish(shortcuts: readonly Shortcut[]) {
  active = shortcuts;
  for (const listener of listeners) listener();
}

function isSpelledBy(presses: KeyboardEvent[], keys: string): boolean {
  // Whether a sign such as "/" needs Shift depends on the keyboard.
  const spellings = /^\W$/.test(keys) ? [keys, `Shift+${keys}`] : [keys];
  return spellings
    .map(parseKeybinding)
    .some(
      (wanted) =>
        wanted.length === presses.length &&
        presses.every((press, at) => wanted[at] && matchKeyBindingPress(press, wanted[at])),
    );
}

const shortcutFor = (...presses: KeyboardEvent[]) =>
  active.findLast(({ keys }) => isSpelledBy(presses, keys));

let previous: KeyboardEvent | undefined;

addEventListener("keydown", (event) => {
  const typing =
    event.target instanceof Element && event.target.closest("input, textarea, select, dialog[open]");
  if (typing || event.defaultPrevented || recall("shortcuts") === "off") return;
  // A sequence comes first, so that the "r" of "g r" is not also a page's own "r".
  const shortcut = (previous && shortcutFor(previous, event)) ?? shortcutFor(event);
  previous = shortcut ? undefined : event;
  if (!shortcut) return;
  event.preventDefault();
  shortcut.act();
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
