import { keepPreviousData } from "@tanstack/react-query";
import { MessageCircleQuestion } from "lucide-react";
import { useTranslation } from "react-i18next";
import { Link } from "react-router";
import { api, type Schema } from "../api";
import { hasEnded } from "../api/investigation";
import { type Column, Empty, Loaded, Pager, Panel, Table, Text, Time, usePaging } from "../ui";
import { PhaseBadge } from "./badges";

const QUESTIONS_A_PAGE = 20;
const POLL_MS = { open: 3000, ended: 30_000 };

export function History() {
  const { t } = useTranslation("ask");
  const paging = usePaging(QUESTIONS_A_PAGE);
  const query = api.useQuery(
    "get",
    "/api/v1/investigations",
    { params: { query: paging } },
    {
      staleTime: 0,
      placeholderData: keepPreviousData,
      refetchInterval: ({ state }) =>
        POLL_MS[state.data?.items.some(({ phase }) => !hasEnded(phase)) ? "open" : "ended"],
    },
  );
  const columns: Column<Schema<"InvestigationSummary">>[] = [
    {
      header: t("form.question"),
      grow: true,
      cell: ({ id, question, skill, asked_by }) => (
        <>
          <Link to={`/ask/${id}`} data-row-link>
            <Text truncate>{question.text}</Text>
          </Link>
          <Text truncate muted className="small">
            {[skill, asked_by].filter(Boolean).join(" · ")}
          </Text>
        </>
      ),
    },
    { header: t("history.phase"), cell: ({ phase }) => <PhaseBadge phase={phase} /> },
    {
      header: t("history.asked"),
      numeric: true,
      secondary: true,
      cell: ({ asked }) => <Time value={asked} />,
    },
  ];
  return (
    <Loaded query={query}>
      {(list) => (
        <>
          <Panel flush title={t("history.title")}>
            {list.items.length ? (
              <Table label={t("history.title")} columns={columns} rows={list.items} rowKey={({ id }) => id} />
            ) : (
              <Empty icon={MessageCircleQuestion} title={t("history.none")}>
                {t("history.advice")}
              </Empty>
            )}
          </Panel>
          <Pager paging={paging} list={list} />
        </>
      )}
    </Loaded>
  );
}
