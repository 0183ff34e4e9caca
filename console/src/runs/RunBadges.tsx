import { Eye } from "lucide-react";
import { useTranslation } from "react-i18next";
import { Badge } from "../ui";
import { driftOf, type Run } from "./run";

const PHASE_TONES = { running: "accent", stopped: "danger", ended: "neutral" } as const;
const VERDICT_TONES = { failed: "danger", healthy: "ok", abstained: "neutral" } as const;

/** How it stands: its verdict once it has ended with one, and else its phase. */
export function StandingBadge({ run: { phase, verdict } }: { run: Run }) {
  const { t } = useTranslation(["runs", "diagnosis"]);
  if (phase === "ended" && verdict)
    return <Badge tone={VERDICT_TONES[verdict]}>{t(`diagnosis:verdict.${verdict}`)}</Badge>;
  return <Badge tone={PHASE_TONES[phase]}>{t(`phase.${phase}`)}</Badge>;
}

export function ObservedBadge({ run }: { run: Run }) {
  const { t } = useTranslation("runs");
  if (run.mode !== "observe" || run.capture !== "live") return null;
  return (
    <Badge outline icon={Eye} title={t("mode.observe")}>
      {t("observed")}
    </Badge>
  );
}

export function TroubleBadges({ run }: { run: Run }) {
  const { t } = useTranslation("runs");
  const counts = run.mode === "observe" ? "wouldCount" : "count";
  const drift = driftOf(run);
  return (
    <>
      {run.denied > 0 && <Badge tone="danger">{t(`${counts}.denied`, { number: run.denied })}</Badge>}
      {run.held > 0 && <Badge tone="warn">{t(`${counts}.held`, { number: run.held })}</Badge>}
      {drift > 0 && <Badge tone="violet">{t("count.drift", { number: drift })}</Badge>}
    </>
  );
}
