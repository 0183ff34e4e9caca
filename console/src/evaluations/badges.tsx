import { CircleDashed, LoaderCircle, Lock, ShieldCheck, ShieldX } from "lucide-react";
import { useTranslation } from "react-i18next";
import type { Schema } from "../api";
import { Badge } from "../ui";

const LOOKS = {
  intact: { tone: "ok", icon: ShieldCheck },
  broken: { tone: "danger", icon: ShieldX },
  sealed: { tone: "neutral", icon: Lock },
  running: { tone: "info", icon: LoaderCircle },
  unfinished: { tone: "warn", icon: CircleDashed },
} as const;

export function SealBadge({ state }: { state: keyof typeof LOOKS }) {
  const { t } = useTranslation("evaluations");
  return <Badge {...LOOKS[state]}>{t(`state.${state}`)}</Badge>;
}

export function KindBadge({ attempt }: { attempt: Schema<"EvaluationAttempt"> | null }) {
  const { t } = useTranslation("evaluations");
  if (!attempt) return null;
  const kind = attempt.official ? "official" : "development";
  return (
    <Badge outline tone={attempt.official ? "accent" : "neutral"} title={t(`kind.${kind}.meaning`)}>
      {t(`kind.${kind}.name`)}
    </Badge>
  );
}

/** Where the test data came from: an evaluation's capture mode. */
export function ProvenanceBadges({ counts }: { counts: Record<string, number> }) {
  const { t } = useTranslation("evaluations");
  const tones = { real: "info", reconstructed: "warn", injected: "violet" } as const;
  return (["real", "reconstructed", "injected"] as const).map(
    (kind) =>
      !!counts[kind] && (
        <Badge key={kind} outline tone={tones[kind]} title={t(`provenance.${kind}.meaning`)}>
          {t(`provenance.${kind}.name`, { number: counts[kind] })}
        </Badge>
      ),
  );
}
