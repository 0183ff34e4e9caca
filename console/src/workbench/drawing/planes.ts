import { LAYERS, type Layer } from "../graph";
import { cardsByLayer, routed } from "./layers";
import { between, type Compose, type PlacedCard, type Point, type Surface, spell } from "./scene";

// The inside corner of a box, seen isometrically. The cards stay upright, so that they can be read.
const [RISE, WALL, ROW, ROWS] = [130, 330, 38, 6];
const FLOOR_ROWS = [1, 3, 3, 3, 1];
const CARD_HEIGHT = 26;

/** Knowledge and control as two walls, and execution as the floor. */
export const planesScene: Compose = (graph, viewpoint) => {
  const half = Math.min(Math.max(viewpoint.room, 800), 1200) / 2;
  const [byLayer, ties] = cardsByLayer(
    graph,
    viewpoint,
    FLOOR_ROWS.reduce((sum, count) => sum + count),
  );
  const sizeOn = (layer: Layer) => ({
    width: half * (layer === "execution" ? 0.4 : 0.46),
    height: CARD_HEIGHT,
  });
  const at = (across: number, y: number): Point => ({ x: half * (1 + across), y });

  const wall = (side: number) =>
    [0.74, 0.26].flatMap((out) =>
      Array.from({ length: ROWS }, (_, row) => at(side * out, RISE * out + 82 + row * ROW)),
    );
  const floor = FLOOR_ROWS.flatMap((count, row) =>
    Array.from({ length: count }, (_, index) =>
      at((index - (count - 1) / 2) * 0.43, WALL + RISE + (row - 2) * 32 - 6),
    ),
  );
  const slots: Record<Layer, Point[]> = { knowledge: wall(-1), control: wall(1), execution: floor };
  const cards = LAYERS.flatMap((layer) =>
    byLayer[layer].map((card, index) => ({
      ...card,
      ...sizeOn(layer),
      ...(slots[layer][index] ?? at(0, 0)),
    })),
  );

  const wallSurface = (layer: Layer, side: number): Surface => ({
    layer,
    corners: [at(0, 0), at(side, RISE), at(side, RISE + WALL), at(0, WALL)],
    label: at(side * 0.26, RISE * 0.26 + 42),
  });
  const surfaces: Surface[] = [
    wallSurface("knowledge", -1),
    wallSurface("control", 1),
    {
      layer: "execution",
      corners: [at(0, WALL), at(1, WALL + RISE), at(0, WALL + 2 * RISE), at(-1, WALL + RISE)],
      label: at(0, WALL + 2 * RISE - 30),
    },
  ];
  return { width: 2 * half, height: WALL + 2 * RISE, cards, surfaces, ties: routed(cards, ties, bowed) };
};

/** Bowed, so that a line to a far card is not taken for one to the cards that it passes. */
function bowed(from: PlacedCard, to: PlacedCard) {
  const centre = between(from, to);
  const bow = {
    x: centre.x + (to.y - from.y) * (from.x === to.x ? 0.75 : 0.15),
    y: centre.y - (to.x - from.x) * 0.1,
  };
  const [start, end] = [rim(from, bow), rim(to, bow)];
  return `M${spell(start)}Q${spell(bow, end)}`;
}

function rim(card: PlacedCard, towards: Point): Point {
  const [dx, dy] = [towards.x - card.x, towards.y - card.y];
  const share = 1 / Math.max(Math.abs(dx) / (card.width / 2), Math.abs(dy) / (card.height / 2), 1);
  return { x: card.x + dx * share, y: card.y + dy * share };
}
