import { useTranslation } from "react-i18next";
import { Loading, Page } from "../ui";

export function RunsPage() {
  const { t } = useTranslation();
  return (
    <Page title={t("nav.runs")}>
      <Loading />
    </Page>
  );
}
