import { Boxes } from "lucide-react";
import { useEffect } from "react";
import { useTranslation } from "react-i18next";
import { Outlet } from "react-router";
import { useSession } from "../api";
import { Empty, Page, Panel, useParam } from "../ui";

/** Around pages that mean nothing across namespaces. A link from such a view names its namespace with `in`. */
export function OneNamespace() {
  const { t } = useTranslation();
  const everywhere = useSession().data?.namespace === "";
  const [namespace] = useParam("in");
  useEffect(() => {
    if (everywhere && namespace) location.replace(`?${new URLSearchParams({ namespace })}${location.hash}`);
  }, [everywhere, namespace]);
  if (!everywhere) return <Outlet />;
  return (
    <Page title={t("session.allNamespaces")}>
      <Panel>
        <Empty icon={Boxes} title={t("session.chooseOne")}>
          {t("session.chooseOneAdvice")}
        </Empty>
      </Panel>
    </Page>
  );
}
