import type { Schema } from "../api";
import type { Tone } from "../ui";

export type Policy = Schema<"PolicyInForce">;
export type Hits = Schema<"RuleHits">;

export const EFFECTS = ["denied", "held", "observed", "allowed"] as const;
export const EFFECT_TONES = { denied: "danger", held: "warn", observed: "violet", allowed: "ok" } as const;
export const ACTION_TONES: Record<Schema<"PolicyRule">["does"], Tone> = {
  deny: "danger",
  hold: "warn",
  allow: "ok",
  rewrite: "info",
  tell: "neutral",
};

/** A rule in force, or only a name that decisions cite: a detector's, or that of a rule which is gone. */
export interface RuleRow {
  name: string;
  rule?: Schema<"PolicyRule">;
  policy?: Policy;
  hits?: Hits;
}

export const total = (hits?: Hits) => EFFECTS.reduce((sum, effect) => sum + (hits?.[effect] ?? 0), 0);

/** The most hits first, and otherwise in the policies' order. */
export function ruleRows(policies: readonly Policy[], counted: readonly Hits[]): RuleRow[] {
  const rows = new Map<string, RuleRow>();
  for (const policy of policies) {
    for (const rule of policy.rules) rows.set(rule.name, { name: rule.name, rule, policy });
  }
  for (const hits of counted) rows.set(hits.rule, { ...rows.get(hits.rule), name: hits.rule, hits });
  return [...rows.values()].sort((a, b) => total(b.hits) - total(a.hits));
}

export function matches({ name, rule }: RuleRow, text: string): boolean {
  return [name, rule?.reason, rule?.when].join("\n").toLowerCase().includes(text.trim().toLowerCase());
}

/** Why a name is in no policy that is shown. */
export function originOf(name: string): "detector" | "guard" | "gone" {
  if (name.startsWith("drift:")) return "detector";
  return name.includes(":") ? "guard" : "gone";
}
