import { Panel, Tabs, useChoice } from "../../ui";
import { useBench } from "../bench";
import { Drawing } from "../drawing/Drawing";
import { flowScene } from "../drawing/flow";
import { layersScene } from "../drawing/layers";
import { planesScene } from "../drawing/planes";
import { useWords } from "../words";
import { NoPlan } from "./NoPlan";
import { Sequence } from "./Sequence";

const VIEWS = ["flow", "planes", "layers", "sequence"] as const;
const SCENES = { flow: flowScene, planes: planesScene, layers: layersScene };

export function Plan() {
  const t = useWords();
  const { frontier } = useBench().graph.document.graph;
  // Most runs have no plan, and so no flow to open on.
  const [view, setView] = useChoice("view", [frontier.length ? "flow" : "layers", ...VIEWS]);

  function content() {
    if (view === "sequence") return <Sequence />;
    if (view === "flow" && !frontier.length)
      return (
        <Panel>
          <NoPlan />
        </Panel>
      );
    return (
      <Drawing
        key={view}
        title={t(`view.${view}`)}
        hint={t(`viewHint.${view}`)}
        compose={SCENES[view]}
        focusable
      />
    );
  }

  return (
    <Tabs
      variant="pills"
      label={t("views")}
      value={view}
      onChange={setView}
      tabs={VIEWS.map((id) => ({ id, label: t(`viewTab.${id}`) }))}
    >
      {content()}
    </Tabs>
  );
}
