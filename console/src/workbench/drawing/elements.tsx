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
  /** Those that join it to the selection. */
  ties: PlacedTie[];
  openGroup: (card: Card) => void;
  reveal: (card: PlacedCard, event: FocusEvent) => void;
}>;
export type TieEdge = Edge<{ tie: PlacedTie; emphasis: "strong" | "plain" | "faint" }>;

const TALL = 40;

export function CardElement({ data: { card, ties, openGroup, reveal } }: NodeProps<CardNode>) {
  const { selected, select } = useBench();
  const tall = card.height > TALL;
  const tieName = useTieName();
  return (
    <>
      <button
        type="button"
        className={styles.card}
        data-node={card.id}
        data-tall={tall || undefined}
        data-group={isGroup(card) || undefined}
        data-near={ties.length > 0 || undefined}
        aria-current={card.id === selected?.id || undefined}
        aria-haspopup={isGroup(card) ? "dialog" : undefined}
        onClick={() => (isGroup(card) ? openGroup(card) : select(card.id))}
        onFocus={(event) => reveal(card, event)}
      >
        <CardFace card={card} tall={tall} />
        {!tall && ties.length > 0 && (
          <span className={styles.tag}>{ties.map((tie) => tieName(tie, card.id)).join(", ")}</span>
        )}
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
      {tie.label && (
        <EdgeLabelRenderer>
          <span className={styles.label} style={{ left: tie.label.x, top: tie.label.y }}>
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
