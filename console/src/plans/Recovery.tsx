import { useTranslation } from "react-i18next";
import { Link } from "react-router";
import { api, type Schema, useOffline } from "../api";
import { LinkButton, Loaded, Panel, Row, Time } from "../ui";
import { PhaseBadge, RiskBadge } from "./badges";
import styles from "./Plan.module.css";
import { Propose } from "./Propose";
import { Prose } from "./Prose";

function Entry({ plan }: { plan: Schema<"PlanSummary"> }) {
  const { t } = useTranslation("plans");
  const waits = plan.phase === "awaiting_approval";
  return (
    <li>
      <Row spread>
        <Row>
          <PhaseBadge phase={plan.phase} />
          {waits && <RiskBadge risk={plan.risk} />}
          <span className="muted small">
            <Time value={plan.created} />
          </span>
        </Row>
        {waits ? (
          <LinkButton variant="primary" size="small" to={`/plans/${plan.id}`}>
            {t("recovery.review")}
          </LinkButton>
        ) : (
          <Link to={`/plans/${plan.id}`}>{t("recovery.open")}</Link>
        )}
      </Row>
      {plan.reason && <Prose>{plan.reason}</Prose>}
      {!waits && (
        <span className="muted">
          <Prose>{plan.detail}</Prose>
        </span>
      )}
    </li>
  );
}

/** A run's plans, and the way to ask for one. Only a live run has a workspace to recover. */
export function Recovery({ run }: { run: string }) {
  const { t } = useTranslation("plans");
  const offline = useOffline();
  const query = api.useQuery(
    "get",
    "/api/v1/runs/{run_id}/plans",
    { params: { path: { run_id: run } } },
    { enabled: !offline },
  );
  if (offline) return null;
  const found = query.data;
  return (
    <Panel
      flush
      title={t("recovery.title")}
      actions={found?.can_propose && <Propose run={run} again={found.items.length > 0} size="small" />}
    >
      <Loaded query={query}>
        {({ items: plans, can_propose }) =>
          plans.length > 0 ? (
            <ul className={styles.plans}>
              {plans.map((plan) => (
                <Entry key={plan.id} plan={plan} />
              ))}
            </ul>
          ) : (
            <p className={`muted ${styles.note}`}>{t(can_propose ? "recovery.none" : "recovery.notLive")}</p>
          )
        }
      </Loaded>
    </Panel>
  );
}
