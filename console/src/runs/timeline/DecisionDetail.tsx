import { useTranslation } from "react-i18next";
import { type Schema, useOffline } from "../../api";
import { Code, LinkButton, Notice, Row, Stack, Text } from "../../ui";
import { Drift } from "./Drift";
import { OUTCOME_TONES, outcomeOf } from "./looks";
import { Section } from "./Section";

export function DecisionDetail({ run, decision }: { run: string; decision: Schema<"EntryDecision"> }) {
  const { t } = useTranslation("runs");
  const offline = useOffline();
  const { would, rule, reason, request_id, rewrite, findings, context } = decision;
  const outcome = outcomeOf(decision);
  return (
    <>
      {(outcome !== "allow" || rule || request_id) && (
        <Notice
          tone={OUTCOME_TONES[outcome]}
          title={
            <>
              {t(`${would ? "would" : "outcome"}.${outcome}`)} {rule && <Code>{rule}</Code>}
            </>
          }
        >
          <Stack gap={2}>
            {reason && <Text>{reason}</Text>}
            {would && <span>{t("decision.observed")}</span>}
            {decision.ends_run && <span>{t("decision.endsRun")}</span>}
            {request_id && !offline && (
              <Row>
                <LinkButton size="small" to={`/inbox/${request_id}`}>
                  {t("decision.request")}
                </LinkButton>
              </Row>
            )}
          </Stack>
        </Notice>
      )}
      {rewrite && (
        <Section title={t("decision.rewrite")}>
          <Code block>{rewrite}</Code>
        </Section>
      )}
      {findings.map((finding) => (
        <Drift key={finding.message} run={run} finding={finding} said={reason} />
      ))}
      {context && findings.length === 0 && (
        <Section title={t("decision.told")}>
          <Text>{context}</Text>
        </Section>
      )}
    </>
  );
}
