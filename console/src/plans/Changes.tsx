import { useTranslation } from "react-i18next";

import { Code, Diff, Notice, Panel, Row, Text } from "../ui";
import type { Plan } from "./queries";

export function Changes({ plan: { review, request_id, steps } }: { plan: Plan }) {
  const { t } = useTranslation("plans");
  // One that ended while it was graded has no diff, which is not to say that it would change nothing.
  if (!review || !(request_id || steps.some((step) => step.record))) return null;
  const { diff, changed, unforeseen } = review;
  return (
    <Panel title={t("changes.title")}>
      {unforeseen ? (
        <Notice tone="warn" title={t("changes.unforeseen")}>
          <Text>{unforeseen}</Text>
        </Notice>
      ) : diff ? (
        <Diff patch={diff} />
      ) : changed.length > 0 ? (
        <>
          <Row>
            {changed.map((path) => (
              <Code key={path}>{path}</Code>
            ))}
          </Row>
          <p className="muted small">{t("changes.withheld")}</p>
        </>
      ) : (
        <p className="muted">{t("changes.none")}</p>
      )}
    </Panel>
  );
}
