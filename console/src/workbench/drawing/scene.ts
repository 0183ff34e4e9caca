import {
  type CaseGraph,
  distances,
  type Edge,
  groupBy,
  type Layer,
  type Node,
  type Relation,
} from "../graph";
import { typeOrder } from "../look";

export interface Point {
  x: number;
  y: number;
}

/** One node, or many that are alike. */
export interface Card {
  id: string;
  members: [Node, ...Node[]];
}

/** The edges of one relation between two cards. */
export interface Tie {
  id: string;
  from: string;
  to: string;
  relation: Relation;
  /** "in" when it is drawn from target to source, and so read as "blocks" for "blocked by". */
  way: "in" | "out";
  edges: Edge[];
}

/** `x` and `y` are the centre. */
export type PlacedCard = Card & Point & { width: number; height: number };
export type PlacedTie = Tie & { path: string; label?: Point };

export interface Surface {
  layer: Layer;
  corners: Point[];
  label: Point;
}

export interface Scene {
  width: number;
  height: number;
  cards: PlacedCard[];
  ties: PlacedTie[];
  surfaces: Surface[];
  /** The card to show first, if the scene is too large to show whole. */
  lead?: string;
}

export interface Viewpoint {
  /** It and what is near it are drawn singly. */
  around?: Node;
  /** Leave out all that is not near it. */
  focus: boolean;
  /** In pixels. */
  room: number;
}

export type Compose = (graph: CaseGraph, viewpoint: Viewpoint) => Scene;

const NEIGHBOURHOOD = 2;
const URGENT = ["running", "ready", "pending"];

/**
 * The nodes that a person most likely wants, first: those nearest the selection, or else nearest the frontier.
 * Beyond `reach` edges, what a node is counts for more than how near it is.
 */
export function byInterest(
  graph: CaseGraph,
  nodes: readonly Node[],
  { around, focus }: Viewpoint,
  reach: number,
): Node[] {
  const isUrgent = (node: Node) =>
    node.layer === "knowledge" ? node.record.kind === "diagnosis" : URGENT.includes(node.status);
  const starts = (around ? [around] : nodes.filter(isUrgent)).map((node) => node.id);
  const near = distances(starts, (id) => graph.neighbours(id), focus ? NEIGHBOURHOOD : Infinity);
  const distance = (node: Node) => near.get(node.id) ?? graph.nodes.length;
  const ring = (node: Node) => Math.min(distance(node), reach + 1);
  const detail = (node: Node) => (graph.brief.has(node.id) ? Number(node.record.kind === "event") : 2);
  return nodes
    .filter((node) => !focus || near.has(node.id))
    .sort(
      (a, b) =>
        ring(a) - ring(b) ||
        detail(a) - detail(b) ||
        typeOrder(a.type) - typeOrder(b.type) ||
        distance(a) - distance(b),
    );
}

/** Leaves no node out: as many as fit stand alone, and the rest are grouped by `kindOf`. */
export function intoCards(wanted: readonly Node[], most: number, kindOf: (node: Node) => string): Card[] {
  let alone = Math.min(most, wanted.length);
  while (alone > 1 && alone + new Set(wanted.slice(alone).map(kindOf)).size > most) alone -= 1;
  const singles = wanted.slice(0, alone).map((node): Card => ({ id: node.id, members: [node] }));
  const groups = [...groupBy(wanted.slice(alone), kindOf)].flatMap(([kind, [first, ...others]]): Card[] =>
    first ? [{ id: others.length ? `group:${kind}` : first.id, members: [first, ...others] }] : [],
  );
  return [...singles, ...groups];
}

export function tiesBetween(
  cards: readonly Card[],
  edges: readonly Edge[],
  turned: readonly Relation[] = [],
): Tie[] {
  const cardOf = new Map(cards.flatMap((card) => card.members.map((node) => [node.id, card.id])));
  const ties = new Map<string, Tie>();
  for (const edge of edges) {
    const { relation } = edge;
    const way = turned.includes(relation) ? "in" : "out";
    const ends = [cardOf.get(edge.source), cardOf.get(edge.target)];
    const [from, to] = way === "in" ? ends.reverse() : ends;
    if (!from || !to || from === to) continue;
    const id = `${from} ${relation} ${to}`;
    const tie = ties.get(id) ?? { id, from, to, relation, way, edges: [] };
    tie.edges.push(edge);
    ties.set(id, tie);
  }
  return [...ties.values()];
}

export const isGroup = (card: Card) => card.members.length > 1;

export const spell = (...points: Point[]) => points.map(({ x, y }) => `${x},${y}`).join(" ");

export const between = (a: Point, b: Point): Point => ({ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 });
