import { RotateCw } from "lucide-react";
import { useTranslation } from "react-i18next";
import { useParams } from "react-router";
import { api } from "../api";
import { Button, ErrorNotice, Grid, Loading, Page } from "../ui";
import { KindBadge, ProvenanceBadges, SealBadge } from "./badges";
import { Results } from "./Results";
import { Findings, Seal } from "./Seal";
import { Setup } from "./Setup";

export function EvaluationPage() {
  const { t } = useTranslation("evaluations");
  const { id = "" } = useParams();
  // Checked whenever the page is opened, and otherwise only when asked.
  const query = api.useQuery(
    "get",
    "/api/v1/evaluations/{evaluation_id}",
    { params: { path: { evaluation_id: id } } },
    { staleTime: "static", gcTime: 0 },
  );
  // After a check that failed, an earlier "intact" must not stay in sight.
  const evaluation = query.error ? undefined : query.data;
  return (
    <Page
      title={evaluation?.name ?? id}
      parent={{ to: "/evaluations", label: t("title") }}
      badges={
        evaluation && (
          <>
            <SealBadge state={evaluation.seal.holds ? "intact" : "broken"} />
            <KindBadge attempt={evaluation.attempt} />
            <ProvenanceBadges counts={evaluation.provenances} />
          </>
        )
      }
      actions={
        <Button size="small" icon={RotateCw} busy={query.isFetching} onClick={() => query.refetch()}>
          {t("seal.again")}
        </Button>
      }
    >
      <ErrorNotice error={query.error} />
      {query.isPending && (
        <>
          <p className="muted">{t("seal.checking")}</p>
          <Loading />
        </>
      )}
      {evaluation && (
        <>
          {!evaluation.seal.holds && <Findings seal={evaluation.seal} />}
          {evaluation.results && <Results results={evaluation.results} />}
          <Grid min={380}>
            <Seal seal={evaluation.seal} />
            <Setup evaluation={evaluation} />
          </Grid>
        </>
      )}
    </Page>
  );
}
