type Name = "token" | "theme" | "language" | "shortcuts";

// A browser can refuse storage, as for a report in a sandboxed frame. A value then lasts as long as the page.
const unsaved = new Map<Name, string>();

export function recall(name: Name): string | undefined {
  try {
    return unsaved.get(name) ?? localStorage.getItem(`agentguard.${name}`) ?? undefined;
  } catch {
    return undefined;
  }
}

export function remember(name: Name, value: string): void {
  try {
    localStorage.setItem(`agentguard.${name}`, value);
  } catch {
    unsaved.set(name, value);
  }
}
