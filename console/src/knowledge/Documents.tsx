import { keepPreviousData } from "@tanstack/react-query";
import { SearchX } from "lucide-react";
import { useEffect, useEffectEvent } from "react";
import { useTranslation } from "react-i18next";
import { Link } from "react-router";
import { api, type Schema } from "../api";
import {
  Badge,
  type Column,
  Empty,
  Loaded,
  Pager,
  Panel,
  printable,
  Row,
  SearchBox,
  Table,
  Text,
  Time,
  useChoice,
  useFormat,
  usePaging,
  useParam,
  useSetParams,
} from "../ui";
import styles from "./Knowledge.module.css";

const DOCUMENTS_A_PAGE = 50;
const LONGEST_NAME = 200;
const KINDS = ["markdown", "text", "log", "diff", "source", "evaluation"] as const;

export function Documents({ stats }: { stats: Schema<"KnowledgeStats"> }) {
  const { t } = useTranslation("knowledge");
  const { number } = useFormat();
  const setParams = useSetParams();
  const paging = usePaging(DOCUMENTS_A_PAGE);
  const q = useParam("name")[0].slice(0, LONGEST_NAME);
  const [source] = useParam("source");
  const [kind] = useChoice("kind", ["", ...KINDS]);
  const [state] = useChoice("state", ["present", "removed"]);
  const query = api.useQuery(
    "get",
    "/api/v1/documents",
    { params: { query: { q, source, kind: kind || undefined, state, ...paging } } },
    { placeholderData: keepPreviousData },
  );
  // The statistics are polled, so they tell when someone else has changed the documents.
  const refresh = useEffectEvent((_change: string) => query.refetch({ cancelRefetch: false }));
  const sources = JSON.stringify(stats.sources);
  useEffect(() => void refresh(sources), [sources]);

  const filter = (name: "source" | "kind" | "state", value: string, options: [string, string][]) => (
    <select
      aria-label={t(`list.${name}`)}
      value={value}
      onChange={(event) => setParams({ [name]: event.target.value, page: null })}
    >
      {options.map(([value, label]) => (
        <option key={value} value={value}>
          {printable(label)}
        </option>
      ))}
    </select>
  );
  const counted = (label: string, count = 0) => `${label} (${number(count)})`;
  const columns: Column<Schema<"Document">>[] = [
    {
      header: t("list.document"),
      grow: true,
      cell: ({ id, title, source, path }) => (
        <>
          <Link to={`/knowledge/${id}`} data-row-link>
            <Text truncate>{title}</Text>
          </Link>
          <Text truncate muted className="small">{`${source}/${path}`}</Text>
        </>
      ),
    },
    { header: t("list.kind"), cell: ({ kind }) => <Badge outline>{t(`kind.${kind}`)}</Badge> },
    { header: t("chunks"), numeric: true, secondary: true, cell: ({ chunks }) => number(chunks) },
    { header: t("updated"), numeric: true, secondary: true, cell: ({ updated }) => <Time value={updated} /> },
  ];
  return (
    <>
      <Panel flush>
        <Row className={styles.filters}>
          <SearchBox
            label={t("list.filter")}
            value={q}
            onChange={(name) => setParams({ name, page: null })}
          />
          {filter("source", source, [
            ["", t("list.anySource")],
            ...stats.sources.map(({ name, documents }): [string, string] => [name, counted(name, documents)]),
          ])}
          {filter("kind", kind, [
            ["", t("list.anyKind")],
            ...KINDS.map((kind): [string, string] => [kind, counted(t(`kind.${kind}`), stats.kinds[kind])]),
          ])}
          {filter("state", state, [
            ["present", counted(t("list.present"), stats.documents)],
            ["removed", counted(t("removed"), stats.removed)],
          ])}
        </Row>
        <Loaded query={query}>
          {({ items }) =>
            items.length ? (
              <Table label={t("list.title")} columns={columns} rows={items} rowKey={({ id }) => id} />
            ) : (
              <Empty icon={SearchX} title={t("list.noMatch")} />
            )
          }
        </Loaded>
      </Panel>
      {query.data && <Pager paging={paging} list={query.data} />}
    </>
  );
}
