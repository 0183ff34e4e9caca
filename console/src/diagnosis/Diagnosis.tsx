import { RotateCw, Stethoscope } from "lucide-react";
import { useTranslation } from "react-i18next";
import { api, useOffline } from "../api";
import { Button, Empty, Loaded, Notice, Panel, Stack, useParam } from "../ui";
import { Alternatives } from "./Alternatives";
import { Bisect } from "./Bisect";
import styles from "./Diagnosis.module.css";
import { Evidence } from "./Evidence";
import { Finding } from "./Finding";
import { Method } from "./Method";
import { Review } from "./Review";
import { SimilarCases } from "./SimilarCases";

const WORKER_POLL_MS = 1000;

export function Diagnosis({ run, namespace }: { run: string; namespace: string }) {
  const { t } = useTranslation("diagnosis");
  const offline = useOffline();
  const [asked, ask] = useParam("diagnose");
  const fresh = asked === "now" && !offline;
  const query = api.useQuery(
    "get",
    "/api/v1/runs/{run_id}/diagnosis",
    { params: { path: { run_id: run }, query: fresh ? { fresh } : {} } },
    { refetchInterval: ({ state }) => (state.data?.under_way ? WORKER_POLL_MS : false) },
  );
  const now = !offline && !fresh && (
    <Button size="small" icon={RotateCw} onClick={() => ask("now")}>
      {t("now")}
    </Button>
  );
  return (
    <Loaded query={query}>
      {({ diagnosis, events, running, under_way, case: past, bisection, may_bisect }) => {
        if (!diagnosis) {
          const why = under_way ? "underWay" : running ? "running" : "never";
          return (
            <Panel>
              <Empty icon={Stethoscope} title={t(`none.${why}.title`)} action={now}>
                {t(`none.${why}.advice`)}
              </Empty>
            </Panel>
          );
        }
        const healthy = diagnosis.verdict === "healthy";
        return (
          <Stack gap={4} className={styles.diagnosis}>
            {fresh && (
              <Notice
                action={
                  <Button size="small" onClick={() => ask(null)}>
                    {t("stored")}
                  </Button>
                }
              >
                {t("fresh")}
              </Notice>
            )}
            {(running || under_way) && (
              <Notice tone="warn" action={now}>
                {t(under_way ? "newerComing" : "goesOn", { events })}
              </Notice>
            )}
            <div className={styles.columns}>
              <Stack gap={4}>
                <Finding run={run} namespace={namespace} diagnosis={diagnosis} past={fresh ? null : past} />
                <Evidence run={run} diagnosis={diagnosis} />
                {(bisection || (may_bisect && !offline)) && <Bisect key={run} run={run} last={bisection} />}
                {!healthy && <SimilarCases similar={diagnosis.similar} />}
              </Stack>
              <Stack gap={4}>
                {past && <Review run={run} past={past} />}
                {!healthy && <Alternatives run={run} others={diagnosis.ruled_out} />}
                <Method diagnosis={diagnosis} events={events} action={now} />
              </Stack>
            </div>
          </Stack>
        );
      }}
    </Loaded>
  );
}
