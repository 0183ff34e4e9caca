import { useTranslation } from "react-i18next";
import type { Schema } from "../api";
import { Badge, Fact, Facts, Panel, Row, Text, Time, useFormat } from "../ui";
import styles from "./Ask.module.css";

const PARTS = ["score", "relevance", "recency", "task", "importance"] as const;

export function Memories({ recalled }: { recalled: Schema<"Recalled">[] }) {
  const { t } = useTranslation("ask");
  const { number } = useFormat();
  if (!recalled.length) return null;
  return (
    <Panel flush title={t("memory.recalled")} description={t("memory.rule")}>
      <ul className={styles.rows}>
        {recalled.map(({ memory, is_evidence, ...parts }) => (
          <li key={memory.id}>
            <Row>
              <Badge outline>{t(`memory.kind.${memory.kind}.name`)}</Badge>
              <Badge tone={is_evidence ? "ok" : "neutral"}>
                {t(is_evidence ? "memory.evidence" : "memory.context")}
              </Badge>
              <span className="muted small">
                {t(`memory.origin.${memory.origin}`)} · <Time value={memory.created} />
              </span>
            </Row>
            <Text lines={4}>{memory.text}</Text>
            <Facts inline>
              {PARTS.map((part) => (
                <Fact key={part} label={t(`memory.part.${part}`)}>
                  {number(parts[part])}
                </Fact>
              ))}
            </Facts>
          </li>
        ))}
      </ul>
    </Panel>
  );
}
