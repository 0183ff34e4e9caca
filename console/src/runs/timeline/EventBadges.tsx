import { useTranslation } from "react-i18next";
import type { Schema } from "../../api";
import { Badge, Text, type Tone } from "../../ui";
import type { CheckStatus } from "../outline";
import { OUTCOME_TONES, outcomeOf } from "./looks";
import type { Entry } from "./pages";

const CHECK_TONES = { passed: "ok", failed: "danger", unknown: "neutral" } as const;
const STATE_TONES = new Map<string, Tone>([
  ["error", "danger"],
  ["denied", "danger"],
  ["approved", "ok"],
]);
/** Where the states of a kind have their words, if not here. */
const STATE_WORDS: Partial<Record<Entry["kind"], string>> = {
  plan_transition: "plans:phase",
  bisection: "diagnosis:bisect.finding",
};
/** These go without saying. */
const USUAL = ["", "ok", "user", "call"];

export function CheckBadge({ status }: { status: CheckStatus }) {
  const { t } = useTranslation("runs");
  return <Badge tone={CHECK_TONES[status]}>{t(`check.${status}`)}</Badge>;
}

/** Nothing for a call that was simply allowed. */
export function DecisionBadge({ decision }: { decision: Schema<"EntryDecision"> }) {
  const { t } = useTranslation("runs");
  const outcome = outcomeOf(decision);
  if (outcome === "allow" && decision.rewrite) return <Badge tone="info">{t("decision.rewritten")}</Badge>;
  if (outcome === "allow" && !decision.rule && !decision.request_id) return null;
  return (
    <Badge tone={OUTCOME_TONES[outcome]} outline={!!decision.would}>
      {t(`${decision.would ? "would" : "outcome"}.${outcome}`)}
    </Badge>
  );
}

export function StateBadge({ entry: { kind, state, exit_code } }: { entry: Entry }) {
  const { t } = useTranslation("runs");
  if (exit_code)
    return (
      <Badge outline tone="danger">
        {t("timeline.exit", { code: exit_code })}
      </Badge>
    );
  if (kind === "check" || exit_code === 0 || USUAL.includes(state)) return null;
  return (
    <Badge outline tone={STATE_TONES.get(state)}>
      <Text>{t(`${STATE_WORDS[kind] ?? "state"}.${state}`, { defaultValue: state })}</Text>
    </Badge>
  );
}
