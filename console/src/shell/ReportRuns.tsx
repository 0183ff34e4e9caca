import { useTranslation } from "react-i18next";
import { api } from "../api";
import { RunTable } from "../runs/RunTable";
import { Loaded, Page, Panel } from "../ui";

/** All of a report's runs. There is no ledger to search or to page through. */
export function ReportRuns() {
  const { t } = useTranslation();
  const runs = api.useQuery("get", "/api/v1/runs");
  return (
    <Page title={t("nav.runs")}>
      <Panel flush>
        <Loaded query={runs}>{({ items }) => <RunTable runs={items} />}</Loaded>
      </Panel>
    </Page>
  );
}
