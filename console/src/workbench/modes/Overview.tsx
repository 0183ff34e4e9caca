import { useMemo } from "react";
import { Grid, Panel, Stat, useFormat, useParam } from "../../ui";
import { useBench } from "../bench";
import { groupBy, LAYERS, type Layer, type Node } from "../graph";
import { LAYER_TONES, typeOrder } from "../look";
import { NodeList } from "../Paged";
import { Aside, Section } from "../Section";
import { useWords } from "../words";
import { standings } from "./conclusions";
import styles from "./modes.module.css";

export function Overview() {
  const t = useWords();
  const [all, setAll] = useParam("all");
  const { graph } = useBench();
  return (
    <>
      <Figures />
      <Grid min={250} className={styles.top}>
        {LAYERS.map((layer) => (
          <LayerInBrief key={layer} layer={layer} all={!!all} />
        ))}
      </Grid>
      {graph.brief.size < graph.nodes.length && (
        <label className="muted small">
          <input
            type="checkbox"
            checked={!!all}
            onChange={(event) => setAll(event.target.checked ? "1" : null)}
          />{" "}
          {t("overview.all", { total: graph.nodes.length })}
        </label>
      )}
    </>
  );
}

function Figures() {
  const t = useWords();
  const { number } = useFormat();
  const { graph } = useBench();
  const { frontier, conclusions } = graph.document.graph;
  const { findings } = graph.document;
  const steps = (state: string) => frontier.filter((each) => each.state === state).length;
  const waiting = graph.ofType("approval").filter((node) => node.status === "pending").length;
  const gaps = standings(graph).get("gap")?.length ?? 0;
  const errors = findings.filter((finding) => finding.severity === "error").length;
  return (
    <Grid min={150} gap={3}>
      <Stat
        label={t("overview.waiting")}
        value={number(waiting)}
        tone={waiting ? "warn" : undefined}
        hint={waiting > 0 && t("overview.waitingHint")}
      />
      <Stat
        label={t("overview.steps")}
        value={frontier.length ? `${number(steps("completed"))} / ${number(frontier.length)}` : "–"}
        hint={
          frontier.length
            ? t("overview.stepsHint", { ready: steps("ready"), blocked: steps("blocked") })
            : t("plan.none")
        }
      />
      <Stat
        label={t("overview.gaps")}
        value={number(gaps)}
        tone={gaps ? "warn" : undefined}
        hint={t("overview.gapsHint", { total: conclusions.length })}
      />
      <Stat
        label={t("overview.errors")}
        value={number(errors)}
        tone={errors ? "danger" : undefined}
        hint={t("overview.errorsHint", { total: findings.length - errors })}
      />
    </Grid>
  );
}

const isDone = (node: Node) => Number(node.status === "completed" && node.record.kind !== "event");

function LayerInBrief({ layer, all }: { layer: Layer; all: boolean }) {
  const t = useWords();
  const { graph } = useBench();
  const types = useMemo(() => {
    const inLayer = graph.nodes.filter((node) => node.layer === layer);
    const brief = inLayer.filter((node) => graph.brief.has(node.id));
    // With no plan, the execution layer holds only the agent's calls, and would be blank in brief.
    const shown = all || !brief.length ? inLayer : brief;
    const unfinishedFirst = shown.toSorted((a, b) => isDone(a) - isDone(b));
    return [...groupBy(unfinishedFirst, (node) => node.type)].sort(([a], [b]) => typeOrder(a) - typeOrder(b));
  }, [graph, layer, all]);
  return (
    <Panel
      flush
      title={
        <span className={styles.heading} data-tone={LAYER_TONES[layer]}>
          {t(`layer.${layer}`)}
        </span>
      }
      description={t(`layerHint.${layer}`)}
    >
      {types.map(([type, nodes]) => (
        <Section key={type} title={t(`type.${type}`)} count={nodes.length}>
          <NodeList nodes={nodes} size={all ? 15 : 6} bare={layer === "execution"} />
        </Section>
      ))}
      {!types.length && <Aside>{t("overview.empty")}</Aside>}
    </Panel>
  );
}
