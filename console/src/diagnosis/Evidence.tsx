import { useTranslation } from "react-i18next";
import type { Schema } from "../api";
import { Prose } from "../plans/Prose";
import { Badge, Code, Panel, Row } from "../ui";
import styles from "./Diagnosis.module.css";
import { EventLink } from "./EventLink";

export function Evidence({ run, diagnosis }: { run: string; diagnosis: Schema<"Diagnosis"> }) {
  const { t } = useTranslation("diagnosis");
  if (!diagnosis.evidence.length) return null;
  return (
    <Panel title={t("evidence")}>
      <Citations run={run} citations={diagnosis.evidence} root={diagnosis.root?.event_id} />
    </Panel>
  );
}

interface Props {
  run: string;
  citations: Schema<"Citation">[];
  root?: string;
}

export function Citations({ run, citations, root }: Props) {
  const { t } = useTranslation("diagnosis");
  return (
    <ol className={styles.citations}>
      {citations.map((cited) => (
        <li key={`${cited.seq} ${cited.says}`} data-tone={cited.event_id === root ? "danger" : "neutral"}>
          <Row>
            <EventLink run={run} place={cited} />
            {cited.source_index !== null && (
              <span className="muted small">{t("inFile", { index: cited.source_index })}</span>
            )}
            {cited.event_id === root && <Badge tone="danger">{t("root")}</Badge>}
          </Row>
          <p>
            <Prose>{cited.says}</Prose>
          </p>
          <Code block>{cited.excerpt}</Code>
        </li>
      ))}
    </ol>
  );
}
