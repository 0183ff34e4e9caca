import { FileDiff, LifeBuoy, ListOrdered, MessageCircleQuestion, Network, Stethoscope } from "lucide-react";
import { useTranslation } from "react-i18next";
import { useParams } from "react-router";
import { api, useOffline } from "../api";
import { Diagnosis } from "../diagnosis/Diagnosis";
import { Recovery } from "../plans/Recovery";
import { CaptureBadge, LinkButton, Loaded, Page, Tabs, useChoice, useSetParams } from "../ui";
import { RunAlerts } from "./RunAlerts";
import { ObservedBadge, StandingBadge } from "./RunBadges";
import { RunFiles } from "./RunFiles";
import { type Run, titleOf } from "./run";
import { Timeline } from "./timeline/Timeline";

const TABS = ["timeline", "diagnosis", "files", "recovery"] as const;
const ICONS = { timeline: ListOrdered, diagnosis: Stethoscope, files: FileDiff, recovery: LifeBuoy };

export function RunPage() {
  const { t } = useTranslation(["runs", "common"]);
  const { id = "" } = useParams();
  const offline = useOffline();
  const query = api.useQuery("get", "/api/v1/runs/{run_id}", { params: { path: { run_id: id } } });
  const run = query.data;
  return (
    <Page
      fill
      title={run ? titleOf(run) : id}
      parent={{ to: "/runs", label: t("common:nav.runs") }}
      badges={
        run && (
          <>
            <StandingBadge run={run} />
            <CaptureBadge capture={run.capture} />
            <ObservedBadge run={run} />
          </>
        )
      }
      actions={
        run &&
        !offline && (
          <>
            <LinkButton
              size="small"
              icon={MessageCircleQuestion}
              to={`/ask?${new URLSearchParams({ run: run.id, text: t(run.failure_class ? "question.failed" : "question.other"), in: run.namespace })}`}
            >
              {t("ask")}
            </LinkButton>
            <LinkButton size="small" icon={Network} to={`/cases/${run.id}`}>
              {t("workbench")}
            </LinkButton>
          </>
        )
      }
    >
      <Loaded query={query}>{(run) => <RunTabs key={run.id} run={run} />}</Loaded>
    </Page>
  );
}

function RunTabs({ run }: { run: Run }) {
  const { t } = useTranslation("runs");
  const offline = useOffline();
  const setParams = useSetParams();
  const [tab] = useChoice("tab", offline ? ["timeline", "diagnosis", "files"] : TABS);
  const tabs = TABS.filter((id) => !offline || id !== "recovery").map((id) => ({
    id,
    icon: ICONS[id],
    label: t(`tab.${id}`),
  }));
  const open = (id: (typeof TABS)[number]) =>
    setParams({ tab: id === "timeline" ? null : id }, { push: true });
  return (
    <Tabs label={t("tab.label")} tabs={tabs} value={tab} onChange={open}>
      {tab === "timeline" && (
        <>
          <RunAlerts run={run} onDiagnosis={() => open("diagnosis")} />
          <Timeline run={run} />
        </>
      )}
      {tab === "diagnosis" && <Diagnosis run={run.id} namespace={run.namespace} />}
      {tab === "files" && <RunFiles run={run} />}
      {tab === "recovery" && <Recovery run={run.id} />}
    </Tabs>
  );
}
