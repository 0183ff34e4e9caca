import "@xyflow/react/base.css";
import { MarkerType, Panel, ReactFlow, useReactFlow } from "@xyflow/react";
import { Maximize, Minus, Plus } from "lucide-react";
import { type FocusEvent, useEffect } from "react";
import { Button } from "../../ui";
import { useBench } from "../bench";
import { useWords } from "../words";
import styles from "./drawing.module.css";
import { CardElement, type CardNode, Surfaces, type TieEdge, TieElement } from "./elements";
import { type Card, isGroup, type PlacedCard, type Scene, type Tie } from "./scene";

export const PADDING = 20;
/** Below this the text is too small to read, so a larger scene is panned, not shrunk. */
const READABLE_ZOOM = 0.85;
const [LEAST_HEIGHT, MOST_HEIGHT] = [160, 720];
/** Room for the buttons. */
const FOOT = 20;
const NODE_TYPES = { card: CardElement };
const EDGE_TYPES = { tie: TieElement };

/** Centres a scene that fits. Of one that does not, it centres `wanted` as far as the scene's ends allow. */
function offset(frame: number, scene: number, wanted: number): number {
  if (scene + 2 * PADDING <= frame + 1) return (frame - scene) / 2;
  return Math.min(PADDING, Math.max(frame - scene - PADDING, frame / 2 - wanted));
}

interface Props {
  label: string;
  scene: Scene;
  width: number;
  openGroup: (card: Card) => void;
}

export function Canvas({ label, scene, width, openGroup }: Props) {
  const t = useWords();
  const { selected } = useBench();
  const { setViewport, setCenter, getViewport, zoomIn, zoomOut, fitBounds } = useReactFlow();

  const fit = Math.min((width - 2 * PADDING) / scene.width, (MOST_HEIGHT - 2 * PADDING) / scene.height);
  const zoom = Math.min(1, Math.max(READABLE_ZOOM, fit));
  const height = Math.min(MOST_HEIGHT, Math.max(LEAST_HEIGHT, scene.height * zoom + 2 * PADDING));
  const current = scene.cards.find((card) => card.id === selected?.id);
  const centre = current ?? scene.cards.find((card) => card.id === scene.lead);
  const x = offset(width, scene.width * zoom, (centre?.x ?? 0) * zoom);
  const y = offset(height, scene.height * zoom, (centre?.y ?? 0) * zoom);
  useEffect(() => void setViewport({ x, y, zoom }), [setViewport, x, y, zoom]);

  function reveal(card: PlacedCard, { target }: FocusEvent) {
    if (!target.matches(":focus-visible")) return;
    const view = getViewport();
    const isOut = (at: number, half: number, size: number) =>
      at < half * view.zoom || at > size - half * view.zoom;
    if (
      isOut(view.x + card.x * view.zoom, card.width / 2, width) ||
      isOut(view.y + card.y * view.zoom, card.height / 2, height)
    ) {
      setCenter(card.x, card.y, { zoom: view.zoom });
    }
  }

  const touching = scene.ties.filter((tie) => tie.from === current?.id || tie.to === current?.id);
  const nodes = scene.cards.map((card): CardNode => {
    const { id, width, height } = card;
    const ties = card === current ? [] : touching.filter((tie) => tie.from === id || tie.to === id);
    const position = { x: card.x - width / 2, y: card.y - height / 2 };
    return {
      id,
      type: "card",
      position,
      width,
      height,
      measured: { width, height },
      data: { card, ties, openGroup, reveal },
    };
  });
  // Between layers, the selection's lines stand out. With none, those do that join single nodes and that
  // cannot seem to start at a control card which they only pass behind.
  const recedes = ({ from, to }: Tie) => {
    const ends = scene.cards.filter((card) => card.id === from || card.id === to);
    const layers = new Set(ends.map((card) => card.members[0].layer));
    const skipsControl = layers.has("knowledge") && layers.has("execution");
    return scene.surfaces.length > 0 && (current || skipsControl || ends.some(isGroup));
  };
  const edges = scene.ties.map((tie): TieEdge => {
    const emphasis = touching.includes(tie) ? "strong" : recedes(tie) ? "faint" : "plain";
    const color = emphasis === "strong" ? "var(--accent)" : "var(--text-muted)";
    const markerEnd = {
      type: MarkerType.ArrowClosed,
      color,
      markerUnits: "userSpaceOnUse",
      width: 20,
      height: 20,
    };
    return {
      id: tie.id,
      type: "tie",
      source: tie.from,
      target: tie.to,
      markerEnd,
      data: { tie, emphasis },
      domAttributes: { "aria-hidden": true },
    };
  });

  return (
    <figure className={styles.canvas} style={{ height: height + FOOT }} aria-label={label}>
      <ReactFlow
        nodes={nodes}
        edges={edges}
        nodeTypes={NODE_TYPES}
        edgeTypes={EDGE_TYPES}
        defaultViewport={{ x, y, zoom }}
        minZoom={0.2}
        nodesDraggable={false}
        nodesConnectable={false}
        nodesFocusable={false}
        edgesFocusable={false}
        elementsSelectable={false}
        disableKeyboardA11y
        deleteKeyCode={null}
        panActivationKeyCode={null}
        zoomOnScroll={false}
        zoomOnDoubleClick={false}
        preventScrolling={false}
      >
        <Surfaces scene={scene} />
        <Panel position="bottom-left" className={styles.controls}>
          <Button size="small" icon={Plus} label={t("drawing.zoomIn")} onClick={() => zoomIn()} />
          <Button size="small" icon={Minus} label={t("drawing.zoomOut")} onClick={() => zoomOut()} />
          <Button
            size="small"
            icon={Maximize}
            label={t("drawing.fit")}
            onClick={() => fitBounds({ x: 0, y: 0, width: scene.width, height: scene.height })}
          />
        </Panel>
      </ReactFlow>
    </figure>
  );
}
