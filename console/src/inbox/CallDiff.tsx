import { useTranslation } from "react-i18next";
import { api } from "../api";
import { Prose } from "../plans/Prose";
import { Diff, Loaded, Panel } from "../ui";

export function CallDiff({ id }: { id: string }) {
  const { t } = useTranslation("inbox");
  const query = api.useQuery(
    "get",
    "/api/v1/requests/{request_id}/diff",
    { params: { path: { request_id: id } } },
    { staleTime: "static" },
  );
  const basis = query.data?.basis;
  return (
    <Panel
      title={t(basis === "run" ? "diff.ofRun" : "diff.ofCall")}
      description={basis && basis !== "none" && t(`diff.basis.${basis}`)}
    >
      <Loaded query={query}>
        {({ diff, why }) => (
          <>
            {why && (
              <p className="muted">
                {t(diff ? "diff.notTried" : "diff.missing")} <Prose>{why}</Prose>
              </p>
            )}
            {basis !== "none" && <Diff patch={diff} />}
          </>
        )}
      </Loaded>
    </Panel>
  );
}
