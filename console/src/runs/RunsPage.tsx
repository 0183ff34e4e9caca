import { keepPreviousData } from "@tanstack/react-query";
import { Activity, SearchX } from "lucide-react";
import { useTranslation } from "react-i18next";
import { api, useCommand } from "../api";
import { Button, Empty, Loaded, Page, Pager, Panel, usePaging } from "../ui";
import { RunFilters, useRunFilters } from "./RunFilters";
import { RunTable } from "./RunTable";

const RUNS_A_PAGE = 50;

export function RunsPage() {
  const { t } = useTranslation("runs");
  const { filters, filtered, clear } = useRunFilters();
  const paging = usePaging(RUNS_A_PAGE);
  const runs = api.useQuery(
    "get",
    "/api/v1/runs",
    { params: { query: { ...filters, ...paging } } },
    { placeholderData: keepPreviousData },
  );
  return (
    <Page title={t("nav.runs", { ns: "common" })}>
      <RunFilters />
      <Loaded query={runs}>
        {({ items, more }) => (
          <>
            <Panel flush>
              {items.length > 0 ? (
                <RunTable runs={items} />
              ) : filtered || paging.offset > 0 ? (
                <Empty
                  icon={SearchX}
                  title={t("list.noMatch")}
                  action={<Button onClick={clear}>{t("clear")}</Button>}
                />
              ) : (
                <NoRunsYet />
              )}
            </Panel>
            <Pager paging={paging} list={{ items, more }} back={t("list.newer")} on={t("list.older")} />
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
