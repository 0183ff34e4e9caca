import type { Schema } from "../api";

export const BOX = { width: 140, height: 28 };
const ROW = 46;
const WIDTH = 320;
const MARGIN = 4;
/** Of an arc: how far it stands out for each row that it passes, and its corners. */
const REACH = 14;
const CORNER = 8;
/** Arcs leave a box on one side of its middle and arrive on the other, so that they do not meet. */
const APART = 5;

const middleOf = (row: number) => MARGIN + BOX.height / 2 + row * ROW;

/** Straight to the next row. Otherwise an arc: on the right if it skips ahead, on the left if it goes back. */
function lineBetween(from: number, to: number): string {
  if (to === from + 1) return `M${WIDTH / 2},${middleOf(from) + BOX.height / 2} v${ROW - BOX.height}`;
  const way = Math.sign(to - from);
  const side = WIDTH / 2 + (way * BOX.width) / 2;
  const far = side + way * Math.min(REACH * Math.abs(to - from), (WIDTH - BOX.width) / 2 - MARGIN);
  const [start, end, turn] = [middleOf(from) + way * APART, middleOf(to) - way * APART, way * CORNER];
  return `M${side},${start} H${far - turn} q${turn},0 ${turn},${turn} V${end - turn} q0,${turn} ${-turn},${turn} H${side}`;
}

/** One column, in the workflow's own order, which fits a phone and is also the order of the Tab key. */
export function draw({ nodes, edges }: Schema<"Workflow">) {
  const rowOf = (wanted: string) => nodes.findIndex(({ name }) => name === wanted);
  return {
    width: WIDTH,
    height: middleOf(nodes.length - 1) + BOX.height / 2 + MARGIN,
    boxes: nodes.map((node, row) => ({ ...node, at: { x: WIDTH / 2, y: middleOf(row) } })),
    lines: edges.map((edge) => ({ ...edge, path: lineBetween(rowOf(edge.source), rowOf(edge.target)) })),
  };
}
