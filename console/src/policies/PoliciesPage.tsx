import { useTranslation } from "react-i18next";
import { Loading, Page } from "../ui";

export function PoliciesPage() {
  const { t } = useTranslation();
  return (
    <Page title={t("nav.policies")}>
      <Loading />
    </Page>
  );
}
