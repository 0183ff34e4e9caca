import { useTranslation } from "react-i18next";
import type { Schema } from "../api";
import { Prose } from "../plans/Prose";
import { Badge, Panel, Stack } from "../ui";
import styles from "./Diagnosis.module.css";
import { Citations } from "./Evidence";

const STANDINGS = {
  failed: { name: "found", tone: "danger", order: 0 },
  unknown: { name: "open", tone: "warn", order: 1 },
  passed: { name: "excluded", tone: "neutral", order: 2 },
  not_applicable: { name: "excluded", tone: "neutral", order: 2 },
} as const;

export function Alternatives({ run, others }: { run: string; others: Schema<"RuledOut">[] }) {
  const { t } = useTranslation("diagnosis");
  if (!others.length) return null;
  const ordered = others.toSorted((a, b) => STANDINGS[a.status].order - STANDINGS[b.status].order);
  return (
    <Panel flush title={t("others.title")}>
      {ordered.map(({ failure_class, status, why, evidence }) => (
        <details key={failure_class} className={styles.other} open={status === "failed"}>
          <summary>
            <span>{t(`class.${failure_class}`)}</span>
            <Badge tone={STANDINGS[status].tone}>{t(`others.${STANDINGS[status].name}`)}</Badge>
          </summary>
          <Stack gap={2}>
            <p className="muted">
              <Prose>{why}</Prose>
            </p>
            {evidence.length > 0 && <Citations run={run} citations={evidence} />}
          </Stack>
        </details>
      ))}
    </Panel>
  );
}
