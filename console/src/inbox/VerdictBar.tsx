import clsx from "clsx";
import { Check, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import type { Plan } from "../plans/queries";
import { Button, Notice, Row, useShortcut } from "../ui";
import styles from "./Inbox.module.css";
import type { Request } from "./queries";
import { Standing } from "./Standing";
import { TimeLeft } from "./TimeLeft";
import { VerdictDialog } from "./VerdictDialog";

interface Props {
  request: Request;
  /** The plan as it is shown, if the request is a plan's. */
  plan?: Plan;
  /** Takes the buttons' place once the request is settled. */
  afterwards?: ReactNode;
}

/** Stays at the foot of what is being read. */
export function VerdictBar({ request, plan, afterwards }: Props) {
  const { t } = useTranslation("inbox");
  const [verdict, setVerdict] = useState<"approve" | "deny">();
  const pending = request.state === "pending";
  const shown = request.kind !== "plan" || plan?.review?.digest === request.digest;
  useShortcut("a", t("approve"), () => setVerdict("approve"), pending && shown);
  useShortcut("d", t("deny"), () => setVerdict("deny"), pending);
  return (
    <div className={clsx(styles.bar, (afterwards || !plan?.ended) && styles.sticky)}>
      {pending && plan && !shown && (
        <Notice alert tone="danger">
          {t("verdict.otherPlan")}
        </Notice>
      )}
      {pending && <TimeLeft expires={request.expires} />}
      <div role="status">
        <Standing request={request} />
      </div>
      <Row className={styles.buttons}>
        {pending ? (
          <>
            <Button icon={X} aria-keyshortcuts="d" onClick={() => setVerdict("deny")}>
              {t("deny")}
            </Button>
            <Button
              icon={Check}
              aria-keyshortcuts="a"
              variant="primary"
              disabled={!shown}
              onClick={() => setVerdict("approve")}
            >
              {t("approve")}
            </Button>
          </>
        ) : (
          afterwards
        )}
      </Row>
      <VerdictDialog request={request} plan={plan} verdict={verdict} onClose={() => setVerdict(undefined)} />
    </div>
  );
}
