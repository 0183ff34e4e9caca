import { GitCommitHorizontal } from "lucide-react";
import { useTranslation } from "react-i18next";
import { api, type Schema, useOffline } from "../api";
import { Badge, Button, ErrorNotice, Panel, Row, Text } from "../ui";
import { BisectResult } from "./BisectResult";
import styles from "./Diagnosis.module.css";
import { EventLink } from "./EventLink";

const POLL_MS = 400;

/** The run keeps only bisect's finding. Its diff and outputs hold files, which need a right of their own. */
export function Bisect({ run, last }: { run: string; last: Schema<"Bisection"> | null | undefined }) {
  const { t } = useTranslation("diagnosis");
  const offline = useOffline();
  const start = api.useMutation("post", "/api/v1/runs/{run_id}/bisections");
  const token = start.data?.token ?? "";
  const news = api.useQuery(
    "get",
    "/api/v1/runs/{run_id}/bisections/{token}",
    { params: { path: { run_id: run, token } } },
    { enabled: ({ state }) => token !== "" && !state.data?.result && !state.error, refetchInterval: POLL_MS },
  );
  const result = news.data?.result;
  const busy = start.isPending || (token !== "" && !result && !news.error);
  const found = result ?? last;
  const button = !offline && !result && (
    <Button
      size="small"
      icon={GitCommitHorizontal}
      busy={busy}
      onClick={() => start.mutate({ params: { path: { run_id: run } } })}
    >
      {t(last?.failing ? "bisect.details" : "bisect.start")}
    </Button>
  );
  return (
    <Panel title={t("bisect.title")} actions={button}>
      {found ? (
        <Row>
          <Badge tone={found.finding === "found" ? "danger" : "neutral"}>
            {t(`bisect.finding.${found.finding}`)}
          </Badge>
          <Text>{found.summary}</Text>
        </Row>
      ) : (
        <p className="muted">{t("bisect.advice")}</p>
      )}
      {result ? <BisectResult run={run} result={result} /> : last && <Cited run={run} last={last} />}
      {busy && (
        <Row role="status">
          <progress
            className={styles.progress}
            aria-label={t("bisect.title")}
            max={news.data?.total || undefined}
            value={news.data?.total ? news.data.done : undefined}
          />
          <Text muted>{news.data?.doing || t("bisect.waiting")}</Text>
        </Row>
      )}
      <ErrorNotice error={start.error ?? news.error} />
    </Panel>
  );
}

function Cited({
  run,
  last: { passing, failing, calls = [], checks },
}: {
  run: string;
  last: Schema<"Bisection">;
}) {
  const { t } = useTranslation("diagnosis");
  return (
    <Row gap={4}>
      {passing && (
        <EventLink run={run} place={{ event_id: passing }}>
          {t("bisect.lastPassing")}
        </EventLink>
      )}
      {calls.map((event_id, index) => (
        <EventLink key={event_id} run={run} place={{ event_id }}>
          {calls.length > 1 ? t("bisect.suspect", { number: index + 1 }) : t("bisect.theCall")}
        </EventLink>
      ))}
      {failing && (
        <EventLink run={run} place={{ event_id: failing }}>
          {t("bisect.firstFailing")}
        </EventLink>
      )}
      <span className="muted">{t("bisect.checks", { checks })}</span>
    </Row>
  );
}
