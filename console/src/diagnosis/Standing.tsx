import { useTranslation } from "react-i18next";
import type { Schema } from "../api";
import { Badge, Text, Time } from "../ui";

const TONES = {
  candidate: "neutral",
  confirmed: "ok",
  imported: "info",
  starter: "violet",
  retired: "neutral",
} as const;

/** Who vouches for a case. */
export function Standing({ past }: { past: Schema<"Case"> }) {
  const { t } = useTranslation("diagnosis");
  const act = past.retired ?? past.confirmed ?? past.imported;
  return (
    <>
      <Badge tone={TONES[past.state]}>{t(`state.${past.state}`)}</Badge>
      {act && (
        <span className="muted small">
          <Text>{act.by}</Text> · <Time value={act.at} />
        </span>
      )}
    </>
  );
}
