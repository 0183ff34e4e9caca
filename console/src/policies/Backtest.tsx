import { FlaskConical, Play, Undo2 } from "lucide-react";
import { useTranslation } from "react-i18next";
import { api } from "../api";
import { Button, CopyButton, Empty, ErrorNotice, Loading, Notice, Panel, Row, Stack } from "../ui";
import { Differences } from "./Differences";
import { appliedYaml, EXAMPLE, useDraft } from "./draft";
import { Editor } from "./Editor";
import styles from "./Policies.module.css";
import { RunCount } from "./RunCount";
import type { Policy } from "./rows";

export function Backtest({ policies }: { policies: readonly Policy[] }) {
  const { t } = useTranslation("policies");
  const [draft, change] = useDraft();
  const start = appliedYaml(policies) || EXAMPLE;
  const { yaml = start, runs, tried } = draft;
  const isTried = tried?.yaml === yaml && tried.runs === runs;
  // A query and no mutation: it changes nothing, and its answer should be there when one comes back.
  const { data, error, isFetching, refetch } = api.useQuery(
    "post",
    "/api/v1/policies/backtest",
    { body: tried ?? { yaml, runs } },
    { enabled: !!tried, staleTime: "static", retry: false, retryOnMount: false },
  );
  const run = () => (isTried ? void refetch() : change({ tried: { yaml, runs } }));
  return (
    <div className={styles.backtest}>
      <Panel
        title={t("backtest.candidate")}
        description={t(start === EXAMPLE ? "backtest.noneApplied" : "backtest.replaces")}
        actions={
          <>
            <CopyButton text={yaml} />
            <Button
              size="small"
              icon={Undo2}
              disabled={yaml === start}
              onClick={() => change({ yaml: undefined })}
            >
              {t("backtest.reset")}
            </Button>
          </>
        }
      >
        <Editor
          label={t("backtest.yaml")}
          value={yaml}
          onChange={(text) => change({ yaml: text })}
          onSubmit={run}
        />
        <Row spread>
          <RunCount value={runs} onChange={(count) => change({ runs: count })} />
          <Button variant="primary" icon={Play} busy={isFetching} onClick={run}>
            {t("backtest.run")}
          </Button>
        </Row>
      </Panel>
      <Stack aria-live="polite">
        {!tried && (
          <Panel>
            <Empty icon={FlaskConical} title={t("backtest.idle")}>
              {t("backtest.idleAdvice")}
            </Empty>
          </Panel>
        )}
        {tried && !isTried && <Notice>{t("backtest.outdated")}</Notice>}
        {isFetching ? (
          <Loading />
        ) : error ? (
          <ErrorNotice error={error} />
        ) : (
          tried && data && <Differences result={data} />
        )}
      </Stack>
    </div>
  );
}
