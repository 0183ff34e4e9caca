import { Route } from "lucide-react";
import { useMemo } from "react";
import { useOffline } from "../../api";
import { Empty, Notice, Panel, Stack, useParam, useSetParams } from "../../ui";
import { type Bench, BenchContext, useBench } from "../bench";
import { useCaseCommand } from "../command";
import { Drawing } from "../drawing/Drawing";
import { evidenceScene } from "../drawing/flow";
import { bears, type CaseGraph, distances, type Node } from "../graph";
import { NodeList } from "../Paged";
import { Section } from "../Section";
import { useWords } from "../words";
import { STANDINGS, standings } from "./conclusions";
import styles from "./modes.module.css";
import { Paths } from "./Paths";

/** The selection if it is a claim, or else the nearest claim that it bears on. */
function claimNear(graph: CaseGraph, node: Node | undefined): Node | undefined {
  const onward = (id: string) =>
    graph
      .outOf(id)
      .filter(bears)
      .map((edge) => edge.target);
  return graph.named(distances(node ? [node.id] : [], onward).keys()).find((each) => each.type === "claim");
}

export function Evidence() {
  const t = useWords();
  const command = useCaseCommand();
  const offline = useOffline();
  const setParams = useSetParams();
  const { graph, selected } = useBench();
  const [pinned] = useParam("claim");
  const claims = standings(graph);
  const [first] = (["checked", "supported", ...STANDINGS] as const).flatMap((each) => claims.get(each) ?? []);
  const claim = claimNear(graph, graph.node(pinned)) ?? claimNear(graph, selected) ?? first;
  const compose = useMemo(() => evidenceScene(claim?.id ?? ""), [claim?.id]);
  const { id } = graph.document.graph;
  if (!claim) {
    return (
      <Panel>
        <Empty
          icon={Route}
          title={t("evidence.noClaim")}
          command={offline ? undefined : command(`add ${id} claim NAME TITLE`)}
        >
          {t("evidence.noClaimHint")}
        </Empty>
      </Panel>
    );
  }

  // A claim on a path can be looked at without losing the paths. Only the list of claims changes them.
  const picking: Bench = {
    graph,
    selected: claim,
    select: (node) => setParams({ node, claim: node }, { push: true }),
  };
  const following: Bench = {
    graph,
    selected,
    select: (node) => setParams({ node, claim: claim.id }, { push: true }),
  };
  const grounded = graph.document.graph.conclusions.some(
    (each) => each.node === claim.id && each.has_evidence,
  );
  const hasPaths = graph.into(claim.id).some(bears);
  return (
    <div className={styles.picker}>
      <BenchContext value={picking}>
        <Panel flush title={t("evidence.claims")}>
          {STANDINGS.map((standing) => {
            const nodes = claims.get(standing);
            return (
              nodes && (
                <Section key={standing} title={t(`standing.${standing}`)} count={nodes.length}>
                  <NodeList nodes={nodes} size={6} bare />
                </Section>
              )
            );
          })}
        </Panel>
      </BenchContext>
      <BenchContext value={following}>
        <Stack gap={4}>
          {!grounded && (
            <Notice tone="warn" title={t("standing.gap")}>
              {t(hasPaths ? "evidence.hearsay" : "evidence.nothing")}
            </Notice>
          )}
          {hasPaths && (
            <Drawing title={t("evidence.drawing")} hint={t("evidence.drawingHint")} compose={compose} />
          )}
          <Panel flush title={t("evidence.paths")} description={t("evidence.pathsHint")}>
            <Paths key={claim.id} claim={claim.id} />
          </Panel>
        </Stack>
      </BenchContext>
    </div>
  );
}
