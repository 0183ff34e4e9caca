import { keepPreviousData } from "@tanstack/react-query";
import { Scale } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { Link } from "react-router";
import { api, type Schema, useSession } from "../api";
import { Button, type Column, Empty, Loaded, Page, Panel, Row, Table, Text, Time } from "../ui";
import { KindBadge, SealBadge } from "./badges";
import { decimals, IntervalBar, IntervalText } from "./Interval";

type Summary = Schema<"EvaluationSummary">;
const PAGE = 50;
const MOST = 1000;
const REREAD_MS = 30_000;

function Name({ summary: { id, name, state, namespace } }: { summary: Summary }) {
  const everywhere = useSession().data?.namespace === "";
  const text = <Text truncate>{everywhere ? `${namespace}/${name}` : name}</Text>;
  if (state === "running" || state === "unfinished") return text;
  // A sealed run is read in its own namespace.
  if (everywhere)
    return (
      <a data-row-link href={`?namespace=${namespace}#/evaluations/${id}`}>
        {text}
      </a>
    );
  return (
    <Link data-row-link to={`/evaluations/${id}`}>
      {text}
    </Link>
  );
}

function List({ evaluations }: { evaluations: readonly Summary[] }) {
  const { t } = useTranslation("evaluations");
  const scores: Column<Summary>[] = [
    { header: t("assets"), numeric: true, secondary: true, cell: ({ assets }) => assets ?? "–" },
    {
      header: t("metric.macro_f1.name"),
      numeric: true,
      cell: ({ macro_f1 }) => <strong>{decimals(macro_f1?.value)}</strong>,
    },
    { header: t("scale"), secondary: true, cell: ({ macro_f1 }) => <IntervalBar figure={macro_f1} /> },
    {
      header: t("interval"),
      numeric: true,
      secondary: true,
      cell: ({ macro_f1 }) => <IntervalText figure={macro_f1} />,
    },
  ];
  const columns: Column<Summary>[] = [
    { header: t("list.name"), grow: true, cell: (summary) => <Name summary={summary} /> },
    { header: t("seal.title"), cell: ({ state }) => <SealBadge state={state} /> },
    { header: t("list.kind"), secondary: true, cell: ({ attempt }) => <KindBadge attempt={attempt} /> },
    {
      header: t("setup.set"),
      secondary: true,
      cell: ({ attempt }) => (
        <Text mono muted>
          {attempt?.set_digest.slice(0, 8)}
        </Text>
      ),
    },
    ...(evaluations.some(({ macro_f1 }) => macro_f1) ? scores : []),
    { header: t("setup.started"), secondary: true, cell: ({ attempt }) => <Time value={attempt?.started} /> },
  ];
  return (
    <Panel flush>
      <Table label={t("title")} columns={columns} rows={evaluations} rowKey={({ id }) => id} />
    </Panel>
  );
}

export function EvaluationsPage() {
  const { t } = useTranslation("evaluations");
  const place = useSession().data?.place ?? "laptop";
  const [limit, setLimit] = useState(PAGE);
  // Listing hashes every folder, which is too much work to repeat at every change of a run.
  const listed = api.useQuery(
    "get",
    "/api/v1/evaluations",
    { params: { query: { limit } } },
    { staleTime: "static", gcTime: 0, refetchInterval: REREAD_MS, placeholderData: keepPreviousData },
  );
  const command =
    place === "laptop" ? "agentguard console --evaluations DIR" : "kubectl agentguard eval push SET";
  return (
    <Page title={t("title")} description={t("list.about")}>
      <Loaded query={listed}>
        {({ items: evaluations, more }) =>
          evaluations.length ? (
            <>
              <List evaluations={evaluations} />
              {more && limit < MOST && (
                <Row>
                  <Button onClick={() => setLimit(limit + PAGE)}>{t("list.more")}</Button>
                </Row>
              )}
            </>
          ) : (
            <Empty icon={Scale} title={t("list.empty")} command={command}>
              {t(`list.advice.${place}`)}
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}
