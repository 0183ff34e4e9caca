import { ArrowLeft, ArrowRight } from "lucide-react";
import { useTranslation } from "react-i18next";
import { Link, useLocation, useNavigate } from "react-router";
import { PhaseBadge, RiskBadge } from "../plans/badges";
import { Changes } from "../plans/Changes";
import { Grounds } from "../plans/Grounds";
import { Outcome } from "../plans/Outcome";
import { type Plan, usePlan } from "../plans/queries";
import { Steps } from "../plans/Steps";
import { Fact, Facts, LinkButton, Loaded, Row, Stack, Text, Time, useShortcut } from "../ui";
import { StateBadge } from "./badges";
import { CallDiff } from "./CallDiff";
import { Consequences } from "./Consequences";
import { Earlier } from "./Earlier";
import { Effects } from "./Effects";
import styles from "./Inbox.module.css";
import type { Request, Summary } from "./queries";
import { Subject } from "./Subject";
import { VerdictBar } from "./VerdictBar";

function Heading({ request, plan }: { request: Request; plan?: Plan }) {
  const { t } = useTranslation("inbox");
  const { search } = useLocation();
  const { id, kind, run, run_id, run_name, call, plan_id, case_id, investigation_id, namespace, created } =
    request;
  const atCall = call ? `?${new URLSearchParams({ event: call.event_id })}` : "";
  return (
    <Stack gap={2}>
      <Row>
        <LinkButton
          className={styles.back}
          variant="ghost"
          size="small"
          icon={ArrowLeft}
          aria-label={t("back")}
          to={{ pathname: "/inbox", search }}
        />
        <h2 className={styles.title}>{t(`kind.${kind}`)}</h2>
        {plan ? (
          <>
            <PhaseBadge phase={plan.phase} />
            <RiskBadge risk={plan.risk} />
          </>
        ) : (
          <StateBadge request={request} />
        )}
        <span className="muted small">
          <Text mono>{id}</Text> · <Time value={created} />
        </span>
      </Row>
      <Facts>
        <Fact label={t("facts.run")}>
          <Link to={`/runs/${run_id}${atCall}`}>
            <Text>{run_name || run_id}</Text>
          </Link>{" "}
          <Text muted>{run.adapter}</Text>
        </Fact>
        {run.goal && (
          <Fact label={t("facts.goal")}>
            <Text lines={2}>{run.goal}</Text>
          </Fact>
        )}
        {plan_id && (
          <Fact label={t("facts.plan")}>
            <Link to={`/plans/${plan_id}`}>{plan_id}</Link>
          </Fact>
        )}
        {case_id && (
          <Fact label={t("facts.case")}>
            <Link to={`/cases/${case_id}?mode=run`}>{case_id}</Link>
          </Fact>
        )}
        {investigation_id && (
          <Fact label={t("facts.question")}>
            <Link to={`/ask/${investigation_id}?in=${namespace}`}>{investigation_id}</Link>
          </Fact>
        )}
      </Facts>
    </Stack>
  );
}

function Next({ id }: { id: string }) {
  const { t } = useTranslation("inbox");
  const navigate = useNavigate();
  useShortcut("n", t("next"), () => navigate(`/inbox/${id}`));
  return (
    <LinkButton icon={ArrowRight} to={`/inbox/${id}`}>
      {t("next")}
    </LinkButton>
  );
}

export function RequestPane({ request, next }: { request: Request; next?: Summary }) {
  const plan = usePlan(request.plan_id);
  const consequences = request.state === "pending" && <Consequences request={request} plan={plan.data} />;
  return (
    <>
      <Heading request={request} plan={plan.data} />
      {request.kind === "plan" ? (
        <Loaded query={plan}>
          {(found) => (
            <>
              <Outcome plan={found} />
              <Grounds plan={found} />
              {consequences}
              <Changes plan={found} />
              <Steps plan={found} />
            </>
          )}
        </Loaded>
      ) : (
        <>
          <Subject request={request} />
          {consequences}
        </>
      )}
      {request.call && (
        <>
          <Effects call={request.call} />
          <CallDiff id={request.id} />
        </>
      )}
      <Earlier request={request} />
      <VerdictBar request={request} plan={plan.data} afterwards={next && <Next id={next.id} />} />
    </>
  );
}
