import { useTranslation } from "react-i18next";
import type { Schema } from "../../api";
import { EventLink } from "../../diagnosis/EventLink";
import { Row, Text } from "../../ui";
import { Section } from "./Section";

interface Props {
  run: string;
  finding: Schema<"Hindsight">["findings"][number];
  /** The reason that the agent was given, which may hold the finding's words. Undefined if it was not decided. */
  said?: string;
}

export function Drift({ run, finding: { detector, message, evidence, inferred }, said }: Props) {
  const { t } = useTranslation("runs");
  const note = said === undefined ? t("decision.hindsight") : inferred && t("decision.inferred");
  return (
    <Section title={t(`detector.${detector}`)} note={note}>
      {!said?.includes(message) && <Text>{message}</Text>}
      <Row className="small">
        {evidence.map((event_id, index) => (
          <EventLink key={event_id} run={run} place={{ event_id }}>
            {t("decision.evidence", { number: index + 1 })}
          </EventLink>
        ))}
      </Row>
    </Section>
  );
}
