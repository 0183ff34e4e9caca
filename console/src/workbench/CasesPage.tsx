import { useTranslation } from "react-i18next";
import { Loading, Page } from "../ui";

export function CasesPage() {
  const { t } = useTranslation();
  return (
    <Page title={t("nav.cases")}>
      <Loading />
    </Page>
  );
}
