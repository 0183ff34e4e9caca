import { useTranslation } from "react-i18next";
import { Link } from "react-router";
import type { Schema } from "../api";
import { Badge, Code, Panel, Row, Text, type Tone, useFormat } from "../ui";
import styles from "./Ask.module.css";
import { EffectBadge } from "./badges";
import { Sentence } from "./Sentence";
import { eventLink } from "./Sources";

type Call = Schema<"ToolCall">;

const TONES: Record<Call["outcome"], Tone> = {
  done: "ok",
  waiting: "warn",
  denied: "danger",
  failed: "danger",
  unknown: "warn",
  compensated: "info",
};

export function ToolCalls({ calls, run }: { calls: Call[]; run: string }) {
  const { t } = useTranslation("ask");
  if (!calls.length) return null;
  return (
    <Panel
      flush
      title={t("calls.title")}
      actions={
        run && (
          <Link to={`/runs/${run}`} className="small">
            {t("calls.run")}
          </Link>
        )
      }
    >
      <ul className={styles.rows}>
        {calls.map((call, index) => (
          <ToolCall key={index} call={call} />
        ))}
      </ul>
    </Panel>
  );
}

function ToolCall({ call }: { call: Call }) {
  const { t } = useTranslation("ask");
  const { duration } = useFormat();
  const { findings } = call.observation;
  return (
    <li>
      <Row>
        <strong>
          <Text mono>{call.tool}</Text>
        </strong>
        <Badge tone={TONES[call.outcome]}>{t(`calls.outcome.${call.outcome}`)}</Badge>
        {call.effect !== "read" && <EffectBadge effect={call.effect} />}
        {call.seconds > 0 && <span className="muted small">{duration(call.seconds)}</span>}
        {call.request_id && <Link to={`/inbox/${call.request_id}`}>{t("calls.request")}</Link>}
      </Row>
      <Text mono muted lines={3}>
        {JSON.stringify(call.arguments)}
      </Text>
      {call.problem && <Sentence>{call.problem}</Sentence>}
      {call.idempotency_key && call.effect !== "read" && (
        <span className="muted small">
          {t("calls.key")} <Code>{call.idempotency_key}</Code>
        </span>
      )}
      {findings.length > 0 && (
        <details>
          <summary>{t("calls.findings", { count: findings.length })}</summary>
          <ul className={styles.findings}>
            {findings.map(({ says, reference }, index) => {
              const to = eventLink(reference);
              const place = (
                <Text mono muted={!to}>
                  {reference}
                </Text>
              );
              return (
                <li key={index}>
                  <Sentence>{says}</Sentence> {to ? <Link to={to}>{place}</Link> : place}
                </li>
              );
            })}
          </ul>
        </details>
      )}
    </li>
  );
}
