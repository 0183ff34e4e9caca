import { keepPreviousData } from "@tanstack/react-query";
import { Activity, ChevronLeft, ChevronRight, SearchX } from "lucide-react";
import { useTranslation } from "react-i18next";
import { api, useCommand } from "../api";
import { Button, Empty, Loaded, Page, Panel, Row, useParam, useSetParams } from "../ui";
import { RunFilters, useRunFilters } from "./RunFilters";
import { RunTable } from "./RunTable";

const RUNS_A_PAGE = 50;

export function RunsPage() {
  const { t } = useTranslation("runs");
  const { filters, filtered, clear } = useRunFilters();
  const setParams = useSetParams();
  const page = Math.max(1, Number.parseInt(useParam("page")[0], 10) || 1);
  const offset = (page - 1) * RUNS_A_PAGE;
  const runs = api.useQuery(
    "get",
    "/api/v1/runs",
    { params: { query: { ...filters, offset, limit: RUNS_A_PAGE } } },
    { placeholderData: keepPreviousData },
  );
  const turnTo = (to: number) => setParams({ page: to > 1 ? String(to) : null }, { push: true });
  return (
    <Page title={t("nav.runs", { ns: "common" })}>
      <RunFilters />
      <Loaded query={runs}>
        {({ items, more }) => (
          <>
            <Panel flush>
              {items.length > 0 ? (
                <RunTable runs={items} />
              ) : filtered || page > 1 ? (
                <Empty
                  icon={SearchX}
                  title={t("list.noMatch")}
                  action={<Button onClick={clear}>{t("clear")}</Button>}
                />
              ) : (
                <NoRunsYet />
              )}
            </Panel>
            {items.length > 0 && (more || page > 1) && (
              <Row spread>
                <span className="muted small">
                  {t("list.range", { first: offset + 1, last: offset + items.length })}
                </span>
                <Row>
                  <Button icon={ChevronLeft} disabled={page === 1} onClick={() => turnTo(page - 1)}>
                    {t("list.newer")}
                  </Button>
                  <Button icon={ChevronRight} disabled={!more} onClick={() => turnTo(page + 1)}>
                    {t("list.older")}
                  </Button>
                </Row>
              </Row>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function NoRunsYet() {
  const { t } = useTranslation("runs");
  const onLaptop = useCommand() === "agentguard";
  return (
    <Empty
      icon={Activity}
      title={t("list.none")}
      command={onLaptop ? "agentguard hooks install claude-code" : "kubectl get agentruns"}
    >
      {t(onLaptop ? "list.noneOnLaptop" : "list.noneOnCluster")}
    </Empty>
  );
}
