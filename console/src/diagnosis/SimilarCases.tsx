import { useTranslation } from "react-i18next";
import type { Schema } from "../api";
import { Prose } from "../plans/Prose";
import { Badge, Code, Fact, Facts, Notice, Panel, Row, Stack, Text, useFormat } from "../ui";
import styles from "./Diagnosis.module.css";
import { Standing } from "./Standing";

const STAGES = ["bm25", "dense", "fused", "reranked", "cross_encoded"] as const;

export function SimilarCases({ similar: { cases = [], lacking = [] } }: { similar: Schema<"Similar"> }) {
  const { t } = useTranslation("diagnosis");
  return (
    <Panel title={t("similar.title")} description={t("similar.advice")}>
      {cases.length ? (
        <ol className={styles.hits}>
          {cases.map((hit) => (
            <Hit key={hit.case.id} hit={hit} />
          ))}
        </ol>
      ) : (
        <p className="muted">{t("similar.none")}</p>
      )}
      {lacking.map((lack) => (
        <Notice key={lack} tone="neutral">
          <Prose>{lack}</Prose>
        </Notice>
      ))}
    </Panel>
  );
}

function Hit({ hit: { case: past, shares, stages } }: { hit: Schema<"SimilarCase"> }) {
  const { t } = useTranslation("diagnosis");
  const { number } = useFormat();
  return (
    <li>
      <Stack gap={2}>
        <Row>
          {past.failure_class && <h3>{t(`class.${past.failure_class}`)}</h3>}
          <Standing past={past} />
          <Code>{past.id}</Code>
        </Row>
        <p>
          <Prose>{past.summary}</Prose>
        </p>
        <Facts>
          {past.root && (
            <Fact label={t("root")}>
              <Code>{past.root.excerpt}</Code>
            </Fact>
          )}
          <Fact label={t("mendedBy")}>
            {past.resolution ? <Prose>{past.resolution}</Prose> : <Text muted>{t("similar.unsaid")}</Text>}
          </Fact>
          <Fact label={t("similar.alike")}>
            <Row gap={1}>
              {shares.map((trait) => (
                <Badge key={trait} outline>
                  {t(`similar.trait.${trait}`, trait)}
                </Badge>
              ))}
            </Row>
          </Fact>
        </Facts>
        <dl className={styles.stages}>
          {STAGES.map((stage) => (
            <div key={stage}>
              <dt>{t(`similar.stage.${stage}`)}</dt>
              {stages[stage] ? (
                <dd>
                  <b>#{stages[stage].rank}</b> <span className="muted">{number(stages[stage].score, 3)}</span>
                </dd>
              ) : (
                <dd className="muted" title={t("similar.unranked")}>
                  –
                </dd>
              )}
            </div>
          ))}
        </dl>
      </Stack>
    </li>
  );
}
