import { useTranslation } from "react-i18next";
import { Loading, Page } from "../ui";

export function EvaluationPage() {
  const { t } = useTranslation();
  return (
    <Page title={t("nav.evaluations")}>
      <Loading />
    </Page>
  );
}
