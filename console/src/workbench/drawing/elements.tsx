import {
  BaseEdge,
  type Edge,
  EdgeLabelRenderer,
  type EdgeProps,
  Handle,
  type Node,
  type NodeProps,
  Position,
  ViewportPortal,
} from "@xyflow/react";
import type { FocusEvent } from "react";
import { useBench } from "../bench";
import { LAYER_TONES } from "../look";
import { useWords } from "../words";
import { CardFace } from "./CardFace";
import styles from "./drawing.module.css";
import { type Card, isGroup, type PlacedCard, type PlacedTie, type Scene, spell } from "./scene";
import { useTieName } from "./tieName";

export type CardNode = Node<{
  card: PlacedCard;
  /** A tie joins it to the selection. */
  near: boolean;
  openGroup: (card: Card) => void;
  reveal: (card: PlacedCard, event: FocusEvent) => void;
}>;
export type TieEdge = Edge<{ tie: PlacedTie; emphasis: "on" | "off" | "none" }>;

const TALL = 40;

export function CardElement({ data: { card, near, openGroup, reveal } }: NodeProps<CardNode>) {
  const { selected, select } = useBench();
  const tall = card.height > TALL;
  return (
    <>
      <button
        type="button"
        className={styles.card}
        data-node={card.id}
        data-tall={tall || undefined}
        data-group={isGroup(card) || undefined}
        data-near={near || undefined}
        aria-current={card.id === selected?.id || undefined}
        aria-haspopup={isGroup(card) ? "dialog" : undefined}
        onClick={() => (isGroup(card) ? openGroup(card) : select(card.id))}
        onFocus={(event) => reveal(card, event)}
      >
        <CardFace card={card} tall={tall} />
      </button>
      <Handle type="target" position={Position.Left} className={styles.handle} isConnectable={false} />
      <Handle type="source" position={Position.Right} className={styles.handle} isConnectable={false} />
    </>
  );
}

export function TieElement({ data, markerEnd }: EdgeProps<TieEdge>) {
  const tieName = useTieName();
  if (!data) return null;
  const { tie, emphasis } = data;
  const hearsay = tie.edges.every((edge) => edge.voice === "agent");
  return (
    <g className={styles.tie} data-emphasis={emphasis} data-hearsay={hearsay || undefined}>
      <BaseEdge path={tie.path} markerEnd={markerEnd} interactionWidth={0} />
      {(tie.labelled ?? emphasis === "on") && (
        <EdgeLabelRenderer>
          <span className={styles.label} style={{ left: tie.middle.x, top: tie.middle.y }}>
            {tieName(tie)}
          </span>
        </EdgeLabelRenderer>
      )}
    </g>
  );
}

export function Surfaces({ scene }: { scene: Scene }) {
  const t = useWords();
  return (
    <ViewportPortal>
      <svg className={styles.surfaces} width={scene.width} height={scene.height} aria-hidden="true">
        {scene.surfaces.map(({ layer, corners, label }) => (
          <g key={layer} data-tone={LAYER_TONES[layer]}>
            <polygon points={spell(...corners)} />
            <text {...label}>{t(`layer.${layer}`)}</text>
          </g>
        ))}
      </svg>
    </ViewportPortal>
  );
}
