import { CircleCheck, CircleHelp, CircleX } from "lucide-react";
import { useTranslation } from "react-i18next";
import type { Schema } from "../api";
import { Prose } from "../plans/Prose";
import { Badge, Code, Notice, Panel, Row } from "../ui";
import styles from "./Diagnosis.module.css";
import { EventLink } from "./EventLink";
import { RunbookLink } from "./RunbookLink";

const LOOKS = {
  failed: { tone: "danger", icon: CircleX },
  healthy: { tone: "ok", icon: CircleCheck },
  abstained: { tone: "warn", icon: CircleHelp },
} as const;

interface Props {
  run: string;
  namespace: string;
  diagnosis: Schema<"Diagnosis">;
  past: Schema<"Case"> | null | undefined;
}

export function Finding({ run, namespace, diagnosis, past }: Props) {
  const { t } = useTranslation("diagnosis");
  const { verdict, failure_class, root } = diagnosis;
  const corrected = past?.confirmed && (past.failure_class !== failure_class || past.root?.seq !== root?.seq);
  return (
    <Panel>
      {corrected && past.failure_class && past.root && (
        <Notice>
          {t("corrected", { class: t(`class.${past.failure_class}`) })}{" "}
          <EventLink run={run} place={past.root} />
        </Notice>
      )}
      <Row>
        <Badge {...LOOKS[verdict]}>{t(`verdict.${verdict}`)}</Badge>
        <h2 className={styles.headline}>
          {t(failure_class ? `class.${failure_class}` : `headline.${verdict}`)}
        </h2>
        {failure_class && <Code>{failure_class}</Code>}
      </Row>
      <p className={styles.summary}>
        <Prose>{diagnosis.summary}</Prose>
      </p>
      {root && (
        <Row>
          <span className="muted">{t("rootAt")}</span>
          <EventLink run={run} place={root} />
        </Row>
      )}
      {diagnosis.runbook && <RunbookLink runbook={diagnosis.runbook} namespace={namespace} />}
      <Sentences title={t("missing")} items={diagnosis.missing} />
      <Sentences title={t("toTry")} items={diagnosis.recoveries} />
      {[...new Set(diagnosis.warnings)].map((warning) => (
        <Notice key={warning} tone="warn">
          <Prose>{warning}</Prose>
        </Notice>
      ))}
    </Panel>
  );
}

function Sentences({ title, items }: { title: string; items: string[] }) {
  if (!items.length) return null;
  return (
    <div className={styles.sentences}>
      <h3>{title}</h3>
      <ul>
        {[...new Set(items)].map((item) => (
          <li key={item}>
            <Prose>{item}</Prose>
          </li>
        ))}
      </ul>
    </div>
  );
}
