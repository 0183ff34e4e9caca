import { useTranslation } from "react-i18next";
import { Link } from "react-router";
import { useSession } from "../api";
import { CaptureBadge, type Column, Table, Text, Time, useFormat } from "../ui";
import { StandingBadge, TroubleBadges } from "./RunBadges";
import styles from "./Runs.module.css";
import { type Run, titleOf } from "./run";

export function RunTable({ runs }: { runs: readonly Run[] }) {
  const { t } = useTranslation("runs");
  const { number } = useFormat();
  const columns: Column<Run>[] = [
    { header: t("list.run"), grow: true, cell: (run) => <Identity run={run} /> },
    { header: t("list.standing"), secondary: true, cell: (run) => <StandingBadge run={run} /> },
    {
      header: t("list.guard"),
      secondary: true,
      cell: (run) => (
        <span className={styles.badges}>
          <TroubleBadges run={run} />
        </span>
      ),
    },
    { header: t("about.capture"), secondary: true, cell: (run) => <CaptureBadge capture={run.capture} /> },
    { header: t("list.calls"), numeric: true, secondary: true, cell: (run) => number(run.allowed) },
    {
      header: t("about.updated"),
      numeric: true,
      secondary: true,
      cell: (run) => <Time value={run.updated} />,
    },
  ];
  return (
    <Table label={t("nav.runs", { ns: "common" })} columns={columns} rows={runs} rowKey={(run) => run.id} />
  );
}

function Identity({ run }: { run: Run }) {
  const { t } = useTranslation("diagnosis");
  const everywhere = useSession().data?.namespace === "";
  const failure = run.failure_class && t(`class.${run.failure_class}`);
  const notes = [run.id.slice(0, 12), everywhere && run.namespace, run.name, run.adapter, failure];
  return (
    <>
      <Link to={`/runs/${run.id}`} data-row-link className={styles.title}>
        <Text truncate>{titleOf(run)}</Text>
      </Link>
      <Text truncate muted className="small">
        {notes.filter(Boolean).join(" · ")}
      </Text>
      <span className={styles.onPhone}>
        <StandingBadge run={run} />
        <CaptureBadge capture={run.capture} />
        <TroubleBadges run={run} />
        <Time value={run.updated} />
      </span>
    </>
  );
}
