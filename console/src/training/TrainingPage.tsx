import { useTranslation } from "react-i18next";
import { Loading, Page } from "../ui";

export function TrainingPage() {
  const { t } = useTranslation();
  return (
    <Page title={t("nav.training")}>
      <Loading />
    </Page>
  );
}
