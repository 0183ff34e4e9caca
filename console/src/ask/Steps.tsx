import { useTranslation } from "react-i18next";
import { Panel, useFormat } from "../ui";
import styles from "./Ask.module.css";
import type { NodeEvent } from "./progress";
import { Sentence } from "./Sentence";

export function Steps({ visits }: { visits: NodeEvent[] }) {
  const { t } = useTranslation("ask");
  const { duration } = useFormat();
  if (!visits.length) return null;
  return (
    <Panel title={t("steps")}>
      <ol className={styles.steps} aria-label={t("steps")}>
        {visits.map(({ seq, node, happened, says, seconds }) => (
          <li key={seq}>
            <strong>{t(`node.${node}.name`)}</strong>
            <Sentence>{says}</Sentence>
            <span className="muted small numeric">
              {happened === "finished" ? duration(Math.max(seconds, 0.001)) : t(`happened.${happened}`)}
            </span>
          </li>
        ))}
      </ol>
    </Panel>
  );
}
