import { useTranslation } from "react-i18next";
import { Row, Text } from "../ui";
import { StateBadge } from "./badges";
import { canLapse, type Request } from "./queries";
import { TimeLeft } from "./TimeLeft";

/** What became of a request that no longer waits. */
export function Standing({ request }: { request: Request }) {
  const { t } = useTranslation("inbox");
  const { kind, state, decided_by: person, verdict_reason, expires } = request;
  if (state === "pending") return null;
  const sentence =
    state === "expired"
      ? t(person ? "standing.unused" : "standing.unanswered", { person })
      : state === "denied"
        ? t("standing.denied", { person })
        : t(`standing.${state}.${kind}`, { person });
  return (
    <Row>
      <StateBadge request={request} />
      <span>{sentence}</span>
      {verdict_reason && (
        <q>
          <Text muted>{verdict_reason}</Text>
        </q>
      )}
      {canLapse(request) && (
        <span aria-live="off">
          <TimeLeft expires={expires} />
        </span>
      )}
    </Row>
  );
}
