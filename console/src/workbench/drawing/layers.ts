import { type CaseGraph, LAYERS, type Layer } from "../graph";
import { typeOrder } from "../look";
import {
  between,
  byInterest,
  type Card,
  type Compose,
  intoCards,
  isGroup,
  type PlacedCard,
  type PlacedTie,
  spell,
  type Tie,
  tiesBetween,
  type Viewpoint,
} from "./scene";

const MOST_CARDS = 16;
const [CARD_HEIGHT, ROW, HEAD, MARGIN, GAP] = [28, 34, 40, 30, 24];

/** Each layer's cards. Those of the outer two stand near the control cards that they are tied to. */
export function cardsByLayer(
  graph: CaseGraph,
  viewpoint: Viewpoint,
  most: number,
): [Record<Layer, Card[]>, Tie[]] {
  const wanted = byInterest(graph, graph.nodes, viewpoint, viewpoint.around ? 2 : 0);
  const place = new Map(graph.nodes.map((node, index) => [node, index]));
  const cardsOf = (layer: Layer) =>
    intoCards(
      wanted.filter((node) => node.layer === layer),
      most,
      (node) => node.type,
    ).sort(
      (a, b) =>
        Number(isGroup(a)) - Number(isGroup(b)) ||
        typeOrder(a.members[0].type) - typeOrder(b.members[0].type) ||
        (place.get(a.members[0]) ?? 0) - (place.get(b.members[0]) ?? 0),
    );
  const cards = {
    knowledge: cardsOf("knowledge"),
    control: cardsOf("control"),
    execution: cardsOf("execution"),
  };
  const ties = tiesBetween(Object.values(cards).flat(), graph.edges);
  const row = (card: Card) => {
    const index = cards.control.findIndex((step) =>
      ties.some((tie) => tie.from === step.id && tie.to === card.id),
    );
    return index < 0 || isGroup(card) ? most : index;
  };
  cards.execution.sort((a, b) => row(a) - row(b));
  return [cards, ties];
}

export function routed(
  cards: PlacedCard[],
  ties: Tie[],
  route: (from: PlacedCard, to: PlacedCard) => string,
): PlacedTie[] {
  const byId = new Map(cards.map((card) => [card.id, card]));
  return ties.flatMap((tie) => {
    const [from, to] = [byId.get(tie.from), byId.get(tie.to)];
    return from && to ? [{ ...tie, path: route(from, to) }] : [];
  });
}

/** The three layers side by side. */
export const layersScene: Compose = (graph, viewpoint) => {
  const [byLayer, ties] = cardsByLayer(graph, viewpoint, MOST_CARDS);
  const width = Math.min(Math.max(viewpoint.room, 760), 1400);
  const column = (width - 2 * GAP) / 3;
  const height = HEAD + ROW * Math.max(3, ...LAYERS.map((layer) => byLayer[layer].length)) + 8;
  const cards = LAYERS.flatMap((layer, across) =>
    byLayer[layer].map((card, down) => ({
      ...card,
      x: across * (column + GAP) + column / 2,
      y: HEAD + down * ROW + CARD_HEIGHT / 2,
      width: column - 2 * MARGIN,
      height: CARD_HEIGHT,
    })),
  );
  const surfaces = LAYERS.map((layer, across) => {
    const [left, right] = [across * (column + GAP), across * (column + GAP) + column];
    const corners = [
      { x: left, y: 0 },
      { x: right, y: 0 },
      { x: right, y: height },
      { x: left, y: height },
    ];
    return { layer, corners, label: { x: left + column / 2, y: 24 } };
  });
  return { width, height, cards, surfaces, ties: routed(cards, ties, sideToSide) };
};

function sideToSide(from: PlacedCard, to: PlacedCard) {
  const side = Math.sign(to.x - from.x);
  const start = { x: from.x + ((side || -1) * from.width) / 2, y: from.y + (side ? 0 : 4) };
  const end = { x: to.x - ((side || 1) * to.width) / 2, y: to.y - (side ? 0 : 4) };
  // Within a layer, an arc in the margin: the longer, the wider.
  const bend = side ? between(start, end).x : start.x - Math.min(38, 16 + Math.abs(end.y - start.y) / 12);
  return `M${spell(start)}C${spell({ x: bend, y: start.y }, { x: bend, y: end.y }, end)}`;
}
