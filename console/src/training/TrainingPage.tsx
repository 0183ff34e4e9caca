import { Database, RotateCw } from "lucide-react";
import { useTranslation } from "react-i18next";
import { api, type Schema, useCommand } from "../api";
import { CoverageNotice, RUN_COUNTS, RunCount } from "../policies/RunCount";
import {
  Button,
  CaptureBadge,
  Code,
  Empty,
  Grid,
  Loaded,
  Page,
  Panel,
  Stat,
  useFormat,
  useParam,
} from "../ui";
import { Composition } from "./Composition";
import { LeftOut } from "./LeftOut";
import { RewardRules } from "./RewardRules";
import { Rewards } from "./Rewards";

function Counts({ read, exported }: { read: number; exported: Schema<"TrainingExport"> }) {
  const { t } = useTranslation("training");
  const { number } = useFormat();
  const size = (bytes: number) =>
    bytes < 2 ** 20 ? `${number(bytes / 2 ** 10, 1)}\u00a0KiB` : `${number(bytes / 2 ** 20, 1)}\u00a0MiB`;
  return (
    <Grid min={140} gap={3}>
      <Stat
        label={t("runs")}
        value={number(exported.runs)}
        hint={t("runsHint", { read, tasks: exported.tasks })}
      />
      {exported.files.map(({ name, rows, bytes }) => (
        <Stat
          key={name}
          label={t(`file.${name}`, { defaultValue: name })}
          value={number(rows)}
          hint={rows ? `${name}.jsonl · ${size(bytes)}` : t("notWritten")}
        />
      ))}
    </Grid>
  );
}

export function TrainingPage() {
  const { t } = useTranslation("training");
  const command = `${useCommand()} export training`;
  const [asked, ask] = useParam("runs");
  const runs = RUN_COUNTS.find((count) => count === Number(asked)) ?? 100;
  // It scores every run that it reads, which is too much work to repeat at every change of one.
  const query = api.useQuery(
    "get",
    "/api/v1/training",
    { params: { query: { runs } } },
    { staleTime: "static", gcTime: 60_000 },
  );
  const captures = Object.keys(query.data?.export?.captures ?? {});
  return (
    <Page
      title={t("title")}
      description={t("about")}
      badges={captures.map((capture) => <CaptureBadge key={capture} capture={capture} />)}
      actions={
        <>
          <RunCount value={runs} onChange={(count) => ask(String(count))} />
          <Button
            icon={RotateCw}
            label={t("again")}
            busy={query.isFetching}
            onClick={() => query.refetch()}
          />
        </>
      }
    >
      {query.isPending && <p className="muted">{t("scoring")}</p>}
      <Loaded query={query}>
        {(data) => (
          <>
            <CoverageNotice coverage={data.coverage} command={command} />
            {data.export ? (
              <>
                <Counts read={data.coverage.runs} exported={data.export} />
                <Grid min={440}>
                  <Rewards spread={data.export.rewards} />
                  <RewardRules rules={data.export.rewards.rules} />
                </Grid>
                <Composition exported={data.export} />
                <LeftOut data={data} />
                <Panel title={t("write")} description={t("writeAdvice")}>
                  <Code block copy>{`${command} --out training-data`}</Code>
                </Panel>
              </>
            ) : (
              <>
                <NothingToExport />
                <LeftOut data={data} />
              </>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function NothingToExport() {
  const { t } = useTranslation("training");
  const onLaptop = useCommand() === "agentguard";
  return (
    <Empty
      icon={Database}
      title={t("empty")}
      command={onLaptop ? "agentguard import FILE" : "kubectl get agentruns"}
    >
      {t("emptyAdvice")}
    </Empty>
  );
}
