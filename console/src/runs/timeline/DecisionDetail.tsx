import { useTranslation } from "react-i18next";
import { type Schema, useOffline } from "../../api";
import { Badge, Code, LinkButton, Notice, Row, Stack, Text } from "../../ui";
import styles from "./EventDetail.module.css";
import { EventLink } from "./EventLink";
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
      {findings.map(({ detector, message, evidence, inferred }) => (
        <Section
          key={detector + message}
          title={t(`detector.${detector}`)}
          note={inferred && t("decision.inferred")}
        >
          {!reason.includes(message) && <Text>{message}</Text>}
          <Row className="small">
            {evidence.map((event, index) => (
              <EventLink key={event} run={run} event={event}>
                {t("decision.evidence", { number: index + 1 })}
              </EventLink>
            ))}
          </Row>
        </Section>
      ))}
      {context && findings.length === 0 && (
        <Section title={t("decision.told")}>
          <Text>{context}</Text>
        </Section>
      )}
    </>
  );
}

export function Effects({ effects }: { effects: Schema<"EntryDecision">["effects"] }) {
  const { t } = useTranslation("runs");
  if (effects.length === 0) return null;
  return (
    <Section title={t("decision.effects")}>
      <ul className={styles.effects}>
        {effects.map(({ kind, program, action, target, scope }, index) => (
          <li key={index}>
            <Badge outline>{t(`effect.${kind}`)}</Badge>
            <Code>{kind === "exec" || !target ? `${program} ${action}`.trim() : target}</Code>
            {scope && kind !== "exec" && <span className="muted small">{t(`scope.${scope}`)}</span>}
          </li>
        ))}
      </ul>
    </Section>
  );
}
