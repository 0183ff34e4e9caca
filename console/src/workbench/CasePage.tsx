import { ListOrdered } from "lucide-react";
import { useParams } from "react-router";
import { api, useOffline } from "../api";
import { Badge, CaptureBadge, LinkButton, Loaded, Page } from "../ui";
import { Export } from "./Export";
import { Status } from "./NodeRow";
import { Workbench } from "./Workbench";
import { useWords } from "./words";

export function CasePage() {
  const t = useWords();
  const offline = useOffline();
  const { id = "" } = useParams();

  const query = api.useQuery("get", "/api/v1/cases/{case_id}", { params: { path: { case_id: id } } });
  const graph = query.data?.graph;
  const badges = graph && (
    <>
      <CaptureBadge capture={graph.capture} />
      <Status status={graph.nodes.find((node) => node.id === "case")?.status ?? ""} />
      {query.data?.findings.some((finding) => finding.severity === "error") && (
        <Badge tone="danger">{t("lint.unsound")}</Badge>
      )}
    </>
  );
  const actions = graph && (
    <>
      {graph.id.startsWith("run_") && (
        <LinkButton icon={ListOrdered} to={`/runs/${graph.id}`}>
          {t("theRun")}
        </LinkButton>
      )}
      {!offline && <Export id={graph.id} />}
    </>
  );
  return (
    <Page
      title={graph?.title ?? id}
      parent={{ to: "/cases", label: t("list.title") }}
      badges={badges}
      actions={actions}
    >
      <Loaded query={query}>{(shown) => <Workbench key={shown.graph.id} shown={shown} />}</Loaded>
    </Page>
  );
}
