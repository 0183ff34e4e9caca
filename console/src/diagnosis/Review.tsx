import { Check, Pencil } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { type Schema, useOffline } from "../api";
import { Prose } from "../plans/Prose";
import { Button, Fact, Facts, Panel, Row } from "../ui";
import { EventLink } from "./EventLink";
import { ReviewDialog } from "./ReviewDialog";
import { Standing } from "./Standing";

/** The run as a past case, which later diagnoses find once a person has vouched for it. */
export function Review({ run, past }: { run: string; past: Schema<"Case"> }) {
  const { t } = useTranslation("diagnosis");
  const offline = useOffline();
  // The dialog keeps the revision that it opened with, so that someone else's change is never overwritten unseen.
  const [editing, edit] = useState<{ shown: Schema<"Case">; correcting: boolean }>();
  const unconfirmed = past.state === "candidate";
  return (
    <Panel title={t("review.title")}>
      <Row>
        <Standing past={past} />
      </Row>
      {past.failure_class && past.root && (
        <Facts>
          <Fact label={t("review.class")}>{t(`class.${past.failure_class}`)}</Fact>
          <Fact label={t("root")}>
            <EventLink run={run} place={past.root} />
          </Fact>
          {past.resolution && (
            <Fact label={t("mendedBy")}>
              <Prose>{past.resolution}</Prose>
            </Fact>
          )}
        </Facts>
      )}
      {!offline && !past.retired && (
        <>
          {unconfirmed && (
            <p className="muted">{t(past.failure_class ? "review.advice" : "review.abstained")}</p>
          )}
          <Row>
            {unconfirmed && past.failure_class && (
              <Button variant="primary" icon={Check} onClick={() => edit({ shown: past, correcting: false })}>
                {t("review.confirm")}
              </Button>
            )}
            <Button icon={Pencil} onClick={() => edit({ shown: past, correcting: true })}>
              {t(past.failure_class ? "review.correct" : "review.name")}
            </Button>
          </Row>
        </>
      )}
      {editing && <ReviewDialog run={run} {...editing} onClose={() => edit(undefined)} />}
    </Panel>
  );
}
