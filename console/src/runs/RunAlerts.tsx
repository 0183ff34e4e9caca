import { useTranslation } from "react-i18next";
import { api, useCommand, useOffline } from "../api";
import { RunbookLink } from "../diagnosis/RunbookLink";
import { Button, Code, LinkButton, Notice, Text } from "../ui";
import type { Run } from "./run";

function Waiting({ run }: { run: string }) {
  const { t } = useTranslation("runs");
  const offline = useOffline();
  const { data } = api.useQuery("get", "/api/v1/requests", {}, { enabled: !offline });
  const oldest = data?.items.find(({ run_id }) => run_id === run);
  if (!oldest) return null;
  const review = (
    <LinkButton size="small" to={`/inbox/${oldest.id}`}>
      {t("alert.review")}
    </LinkButton>
  );
  return (
    <Notice tone="warn" title={t("alert.waiting")} action={review}>
      <Text lines={2} mono={oldest.kind === "call"}>
        {oldest.title}
      </Text>
    </Notice>
  );
}

/** What a person should know before they read a single event. */
export function RunAlerts({ run, onDiagnosis }: { run: Run; onDiagnosis: () => void }) {
  const { t } = useTranslation(["runs", "diagnosis"]);
  const command = useCommand();
  const runbook = api.useQuery(
    "get",
    "/api/v1/runs/{run_id}/diagnosis",
    { params: { path: { run_id: run.id }, query: {} } },
    { enabled: !!run.failure_class },
  ).data?.diagnosis?.runbook;
  const place = command === "agentguard" ? "" : ` -n ${run.namespace}`;
  return (
    <>
      {run.phase === "stopped" && (
        <Notice tone="warn" title={t("alert.stopped")}>
          {t("alert.continue")} <Code>{`${command} runs continue ${run.id}${place}`}</Code>
        </Notice>
      )}
      {run.failure_class && (
        <Notice
          tone="danger"
          title={t(`diagnosis:class.${run.failure_class}`)}
          action={
            <Button size="small" onClick={onDiagnosis}>
              {t("alert.why")}
            </Button>
          }
        >
          {runbook && <RunbookLink runbook={runbook} namespace={run.namespace} />}
        </Notice>
      )}
      <Waiting run={run.id} />
    </>
  );
}
