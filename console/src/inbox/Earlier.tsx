import { useTranslation } from "react-i18next";
import { Link } from "react-router";
import type { Schema } from "../api";
import { Badge, type Column, Panel, Table, Text, Time } from "../ui";
import type { Request } from "./queries";

type Event = Schema<"EarlierEvent">;

const TONES = { ok: "ok", error: "danger", unknown: "neutral", held: "warn", denied: "danger" } as const;

export function Earlier({ request: { earlier, run_id } }: { request: Request }) {
  const { t } = useTranslation("inbox");
  if (earlier.length === 0) return null;
  const columns: Column<Event>[] = [
    {
      header: t("earlier.time"),
      secondary: true,
      cell: ({ time }) => (
        <span className="muted">
          <Time value={time} format="clock" />
        </span>
      ),
    },
    {
      header: t("earlier.event"),
      cell: ({ event_id, kind, tool }) => (
        <Link to={`/runs/${run_id}?${new URLSearchParams({ event: event_id })}`}>
          {kind === "tool_call" ? <Text>{tool}</Text> : t(`earlier.kind.${kind}`)}
        </Link>
      ),
    },
    {
      header: t("earlier.what"),
      grow: true,
      cell: ({ text, tool }) => (
        <Text truncate mono={!!tool}>
          {text}
        </Text>
      ),
    },
    {
      header: t("earlier.result"),
      cell: ({ ending, exit_code }) =>
        ending && (
          <Badge tone={TONES[ending]}>
            {exit_code ? t("earlier.exit", { code: exit_code }) : t(`earlier.ending.${ending}`)}
          </Badge>
        ),
    },
  ];
  return (
    <Panel flush title={t("earlier.title")}>
      <Table label={t("earlier.title")} columns={columns} rows={earlier} rowKey={({ seq }) => seq} />
    </Panel>
  );
}
