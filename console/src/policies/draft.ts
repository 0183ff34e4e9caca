import { useState } from "react";
import type { Schema } from "../api";
import type { Policy } from "./rows";

interface Draft {
  /** Absent until the person types, so that the editor follows what is applied. */
  yaml?: string;
  runs: number;
  tried?: Schema<"BacktestRequest">;
}

// By the address's query, which holds the namespace.
const KEY = `agentguard.backtest${location.search}`;

function recalled(): Draft {
  try {
    return { runs: 100, ...JSON.parse(sessionStorage.getItem(KEY) ?? "{}") };
  } catch {
    return { runs: 100 };
  }
}

/** Outlives the page, so that following a link to a call loses neither the edit nor its result. */
export function useDraft(): [Draft, (change: Partial<Draft>) => void] {
  const [draft, setDraft] = useState(recalled);
  function change(fields: Partial<Draft>) {
    const next = { ...draft, ...fields };
    setDraft(next);
    try {
      sessionStorage.setItem(KEY, JSON.stringify(next));
    } catch {
      // Storage is full or switched off. The draft then lasts as long as the page.
    }
  }
  return [draft, change];
}

export function appliedYaml(policies: readonly Policy[]): string {
  return policies
    .filter(({ standing }) => standing === "own")
    .map(({ yaml }) => yaml)
    .join("---\n");
}

export const EXAMPLE = `apiVersion: agentguard.dev/v1alpha1
kind: AgentPolicy
metadata:
  name: candidate
spec:
  rules:
    - name: ask-before-installing
      when: effect.program in ["pip", "npm"] && "install" in effect.args
      decision: hold
      reason: A person checks each new dependency.
      examples:
        - {command: pip install requests, expect: hold}
        - {command: pip list, expect: allow}
`;
