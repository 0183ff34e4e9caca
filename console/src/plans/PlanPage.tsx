import { useTranslation } from "react-i18next";
import { useParams } from "react-router";
import { Consequences } from "../inbox/Consequences";
import { useRequest } from "../inbox/queries";
import { VerdictBar } from "../inbox/VerdictBar";
import { CaptureBadge, ErrorNotice, Loaded, Page, printable, Stack } from "../ui";
import { PhaseBadge, RiskBadge } from "./badges";
import { Changes } from "./Changes";
import { Grounds } from "./Grounds";
import { History } from "./History";
import { Outcome } from "./Outcome";
import { Particulars } from "./Particulars";
import styles from "./Plan.module.css";
import { Propose } from "./Propose";
import { type Plan, usePlan } from "./queries";
import { Steps } from "./Steps";
import { Wish } from "./Wish";

function Actions({ plan }: { plan: Plan }) {
  if (plan.can_cancel) return <Wish key="cancel" plan={plan} wish="cancel" />;
  if (plan.can_undo) return <Wish key="undo" plan={plan} wish="undo" />;
  return plan.ended && plan.capture === "live" && <Propose run={plan.run_id} again />;
}

function Body({ plan }: { plan: Plan }) {
  const { data: request, error, refetch } = useRequest(plan.request_id);
  return (
    <>
      <Outcome plan={plan} />
      <div className={styles.columns}>
        <Stack gap={4}>
          <Grounds plan={plan} />
          {request?.state === "pending" && <Consequences request={request} plan={plan} />}
          <Changes plan={plan} />
          <Steps plan={plan} />
        </Stack>
        <Stack gap={4}>
          <Particulars plan={plan} />
          <History plan={plan} />
        </Stack>
      </div>
      <ErrorNotice error={error} onRetry={() => refetch()} />
      {request && <VerdictBar request={request} plan={plan} />}
    </>
  );
}

export function PlanPage() {
  const { t } = useTranslation("plans");
  const query = usePlan(useParams().id ?? "");
  const plan = query.data;
  return (
    <Page
      title={t("title")}
      parent={plan && { to: `/runs/${plan.run_id}`, label: printable(plan.run_name) || t("run") }}
      badges={
        plan && (
          <>
            <PhaseBadge phase={plan.phase} />
            <RiskBadge risk={plan.risk} />
            <CaptureBadge capture={plan.capture} />
          </>
        )
      }
      actions={plan && <Actions key={plan.id} plan={plan} />}
    >
      <Loaded query={query}>{(found) => <Body key={found.id} plan={found} />}</Loaded>
    </Page>
  );
}
