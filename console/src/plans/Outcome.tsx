import { useTranslation } from "react-i18next";
import { Notice, Stack, Text } from "../ui";
import { PHASE_TONES } from "./badges";
import { Prose } from "./Prose";
import type { Plan } from "./queries";

/** Where a plan stands, and how far that can be trusted. */
export function Outcome({ plan }: { plan: Plan }) {
  const { t } = useTranslation("plans");
  const { phase, detail, verification } = plan;
  if (phase === "awaiting_approval") return null;
  return (
    <Stack role="status" gap={2}>
      <Notice tone={PHASE_TONES[phase]} title={t(`phase.${phase}`)}>
        <Stack gap={1}>
          <Prose>{detail}</Prose>
          {phase === "verified" && <span className="muted">{t("outcome.verified")}</span>}
          {plan.failed_to_apply && <span>{t("outcome.failedToApply")}</span>}
        </Stack>
      </Notice>
      {verification && verification.tampering.length > 0 && (
        <Notice tone="danger" title={t("outcome.tampering")}>
          <Stack gap={1}>
            {verification.tampering.map((line) => (
              <Text key={line}>{line}</Text>
            ))}
          </Stack>
        </Notice>
      )}
    </Stack>
  );
}
