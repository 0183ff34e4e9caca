import { useTranslation } from "react-i18next";
import type { Schema } from "../api";
import { Badge, type Tone } from "../ui";

type Summary = Schema<"PlanSummary">;

export const PHASE_TONES: Record<Summary["phase"], Tone> = {
  proposing: "info",
  submitted: "info",
  awaiting_approval: "warn",
  running: "info",
  undoing: "info",
  verified: "ok",
  completed: "ok",
  escalated: "warn",
  failed: "danger",
  unknown: "warn",
  stale: "neutral",
  forbidden: "danger",
  denied: "neutral",
  expired: "neutral",
  cancelled: "neutral",
  undone: "neutral",
};
const RISK_TONES = { low: "neutral", medium: "warn", high: "danger" } as const;

export function PhaseBadge({ phase }: Pick<Summary, "phase">) {
  const { t } = useTranslation("plans");
  return <Badge tone={PHASE_TONES[phase]}>{t(`phase.${phase}`)}</Badge>;
}

export function RiskBadge({ risk }: Pick<Summary, "risk">) {
  const { t } = useTranslation("plans");
  return (
    risk && (
      <Badge outline tone={RISK_TONES[risk]}>
        {t(`risk.${risk}`)}
      </Badge>
    )
  );
}
