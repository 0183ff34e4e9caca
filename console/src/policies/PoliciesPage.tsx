import { FileText, FlaskConical, ListChecks } from "lucide-react";
import { useTranslation } from "react-i18next";
import { api, useSession } from "../api";
import { Loaded, Notice, Page, Tabs, Text, useChoice } from "../ui";
import { Backtest } from "./Backtest";
import { PolicyList } from "./PolicyList";
import { Rules } from "./Rules";

export function PoliciesPage() {
  const { t } = useTranslation("policies");
  const [view, setView] = useChoice("view", ["rules", "policies", "backtest"]);
  const everywhere = useSession().data?.namespace === "";
  const inForce = api.useQuery("get", "/api/v1/policies");
  const tabs = [
    { id: "rules", label: t("rules.tab"), icon: ListChecks },
    { id: "policies", label: t("list.title"), icon: FileText },
    { id: "backtest", label: t("backtest.tab"), icon: FlaskConical },
  ] as const;
  return (
    <Page title={t("title")}>
      <Tabs label={t("title")} tabs={tabs} value={view} onChange={setView}>
        <Loaded query={inForce}>
          {({ items: policies, baseline_withheld }) => (
            <>
              {everywhere && <Notice>{t("everywhere")}</Notice>}
              {baseline_withheld && (
                <Notice tone="warn">{t(view === "backtest" ? "withheld.backtest" : "withheld.rules")}</Notice>
              )}
              {policies
                .filter(({ error }) => error)
                .map(({ standing, name, error }) => (
                  <Notice key={`${standing}/${name}`} tone="danger" title={t("unloadable", { name })}>
                    <Text>{error}</Text>
                  </Notice>
                ))}
              {view === "rules" && <Rules policies={policies} />}
              {view === "policies" && <PolicyList policies={policies} />}
              {view === "backtest" && !everywhere && <Backtest policies={policies} />}
            </>
          )}
        </Loaded>
      </Tabs>
    </Page>
  );
}
