import { FlaskConical, History, Radio } from "lucide-react";
import { useTranslation } from "react-i18next";
import { Badge } from "./Badge";
import { Text } from "./Text";

const LOOKS = {
  live: { tone: "info", icon: Radio },
  reconstructed: { tone: "warn", icon: History },
  synthetic: { tone: "violet", icon: FlaskConical },
} as const;

const isKnown = (capture: string): capture is keyof typeof LOOKS => Object.hasOwn(LOOKS, capture);

/** How a run or a node was recorded, which says how far it can be trusted. */
export function CaptureBadge({ capture }: { capture: string }) {
  const { t } = useTranslation();
  if (!isKnown(capture))
    return (
      <Badge outline>
        <Text>{capture}</Text>
      </Badge>
    );
  return (
    <Badge outline {...LOOKS[capture]} title={t(`capture.${capture}.meaning`)}>
      {t(`capture.${capture}.name`)}
    </Badge>
  );
}
