import { useTranslation } from "react-i18next";
import { api, useOffline } from "../api";
import { Diff, Loaded, Notice } from "../ui";

export function TreeDiff({ run, before, after }: { run: string; before: string; after: string }) {
  const { t } = useTranslation();
  const offline = useOffline();
  const diff = api.useQuery(
    "get",
    "/api/v1/runs/{run_id}/diff",
    { params: { path: { run_id: run }, query: { before, after } } },
    { staleTime: "static" },
  );
  if (offline && diff.isError) return <Notice tone="neutral">{t("report.diffLeftOut")}</Notice>;
  return <Loaded query={diff}>{(answer) => <Diff patch={answer.diff} />}</Loaded>;
}
