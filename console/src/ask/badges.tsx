import { useTranslation } from "react-i18next";
import type { Schema } from "../api";
import { Badge, type Tone } from "../ui";

type Phase = Schema<"InvestigationPhase">;
type Effect = Schema<"ToolCall">["effect"];

const PHASES: Record<Phase, Tone> = {
  queued: "neutral",
  running: "accent",
  paused: "warn",
  awaiting_approval: "warn",
  answered: "ok",
  declined: "info",
  cancelled: "neutral",
  failed: "danger",
};
const EFFECTS: Record<Effect, Tone> = { read: "neutral", write: "warn", destructive: "danger" };

export function PhaseBadge({ phase }: { phase: Phase }) {
  const { t } = useTranslation("ask");
  return <Badge tone={PHASES[phase]}>{t(`phase.${phase}`)}</Badge>;
}

export function EffectBadge({ effect }: { effect: Effect }) {
  const { t } = useTranslation("ask");
  return (
    <Badge outline tone={EFFECTS[effect]}>
      {t(`effect.${effect}`)}
    </Badge>
  );
}
