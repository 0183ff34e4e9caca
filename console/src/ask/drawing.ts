import { Graph, layout } from "@dagrejs/dagre";
import type { Schema } from "../api";

export const BOX = { width: 124, height: 30 };

interface Point {
  x: number;
  y: number;
}

/** Through the ends, and bent at the points between them. */
function curve(points: Point[]): string {
  const [first, ...rest] = points;
  const bends = rest.map((point, index) => {
    const next = rest[index + 1];
    if (!next) return `L${point.x},${point.y}`;
    return `Q${point.x},${point.y} ${(point.x + next.x) / 2},${(point.y + next.y) / 2}`;
  });
  return `M${first?.x},${first?.y} ${bends.join(" ")}`;
}

/** Places the workflow from the top down. */
export function draw({ nodes, edges }: Schema<"Workflow">) {
  const graph = new Graph().setGraph({ ranksep: 24, nodesep: 22, edgesep: 14, marginx: 6, marginy: 6 });
  for (const { name } of nodes) graph.setNode(name, { ...BOX });
  for (const { source, target } of edges) graph.setEdge(source, target, {});
  layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  return {
    width,
    height,
    boxes: nodes.map((node) => ({ ...node, at: graph.node(node.name) as Point })),
    lines: edges.map((edge) => ({ ...edge, path: curve(graph.edge(edge.source, edge.target).points) })),
  };
}
