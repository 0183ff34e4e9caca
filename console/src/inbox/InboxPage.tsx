import { useTranslation } from "react-i18next";
import { Loading, Page } from "../ui";

export function InboxPage() {
  const { t } = useTranslation();
  return (
    <Page title={t("nav.inbox")}>
      <Loading />
    </Page>
  );
}
