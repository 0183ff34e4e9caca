import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel } from "@dagrejs/dagre";
import { bears, type CaseGraph, distances, type Edge } from "../graph";
import {
  between,
  byInterest,
  type Card,
  type Compose,
  intoCards,
  type Point,
  type Scene,
  spell,
  type Tie,
  tiesBetween,
} from "./scene";

const CARD = { width: 168, height: 62 };
const LABEL = { width: 84, height: 16 };
const MOST_CARDS = 22;
const ROOM_BELOW = 640;

/** The planned steps, their goals, and what they wait for. An arrow always points at what comes later. */
export const flowScene: Compose = (graph, viewpoint) => {
  const steps = new Set(graph.document.graph.frontier.map((each) => each.node));
  const edges = graph.edges.filter(
    (edge) => isOfThePlan(graph, steps, edge) && !followsFromAnother(graph, edge),
  );
  const ids = new Set([...steps, ...edges.flatMap((edge) => [edge.source, edge.target])]);
  const nodes = graph.nodes.filter((node) => ids.has(node.id));
  const isHere = viewpoint.around && ids.has(viewpoint.around.id);
  const wanted = byInterest(
    graph,
    nodes,
    isHere ? viewpoint : { ...viewpoint, around: undefined, focus: false },
    Infinity,
  );
  const cards = intoCards(wanted, MOST_CARDS, (node) => `${node.type}:${node.status}`);
  return laidOut(cards, tiesBetween(cards, edges, ["blocked_by", "approved_by"]), viewpoint.room);
};

/** All that supports or checks a claim, however indirectly. */
export function evidenceScene(claim: string): Compose {
  return (graph, { around, room }) => {
    const behind = distances([claim], (id) =>
      graph
        .into(id)
        .filter(bears)
        .map((edge) => edge.source),
    );
    const wanted = graph.named(
      new Set([claim, ...(around && behind.has(around.id) ? [around.id] : []), ...behind.keys()]),
    );
    const cards = intoCards(wanted, MOST_CARDS / 2, (node) => node.type);
    return laidOut(cards, tiesBetween(cards, graph.edges.filter(bears)), room);
  };
}

function isOfThePlan(
  graph: CaseGraph,
  steps: Set<string>,
  { source, relation, target, basis }: Edge,
): boolean {
  if (relation === "implemented_by" || relation === "precedes") return steps.has(target);
  if (relation === "targets") return basis === "request.step" && graph.node(source)?.status === "pending";
  const waits = relation === "approved_by" || (relation === "blocked_by" && basis !== "frontier");
  return waits && (steps.has(source) || basis === "plan.request_id");
}

/** A goal or an approval that covers a whole chain of steps is drawn once, at its start. */
function followsFromAnother(graph: CaseGraph, { source, relation, target }: Edge): boolean {
  const before = (step: string) =>
    graph
      .into(step)
      .filter((edge) => edge.relation === "precedes")
      .map((edge) => edge.source);
  if (relation === "implemented_by") {
    return before(target).some((step) =>
      graph.into(step).some((edge) => edge.relation === relation && edge.source === source),
    );
  }
  if (relation !== "approved_by") return false;
  return before(source).some((step) =>
    graph.outOf(step).some((edge) => edge.relation === relation && edge.target === target),
  );
}

/** Across or downwards, whichever needs less shrinking. */
function laidOut(cards: Card[], ties: Tie[], room: number): Scene {
  const excess = (scene: Scene) => Math.max(scene.width / room, scene.height / ROOM_BELOW, 1);
  const [across, down] = [ranked(cards, ties, "LR"), ranked(cards, ties, "TB")];
  return excess(across) <= excess(down) ? across : down;
}

function ranked(cards: Card[], ties: Tie[], rankdir: "LR" | "TB"): Scene {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>({ multigraph: true });
  graph.setGraph({ rankdir, nodesep: 16, ranksep: 28, edgesep: 12 });
  // Dagre keeps ids as an object's keys, and a node may be named "constructor".
  const key = (id: string) => `#${id}`;
  const isLabelled = (tie: Tie) => tie.relation !== "precedes" || tie.edges.length > 1;
  for (const card of cards) graph.setNode(key(card.id), { ...CARD });
  for (const tie of ties)
    graph.setEdge(key(tie.from), key(tie.to), isLabelled(tie) ? { ...LABEL, labelpos: "c" } : {}, tie.id);
  layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  return {
    width,
    height,
    surfaces: [],
    lead: cards[0]?.id,
    cards: cards
      .map((card) => {
        const { x = 0, y = 0 } = graph.node(key(card.id));
        return { ...card, ...CARD, x, y };
      })
      .sort((a, b) => (rankdir === "LR" ? a.x - b.x || a.y - b.y : a.y - b.y || a.x - b.x)),
    ties: ties.map((tie) => {
      const { points = [], x = 0, y = 0 } = graph.edge(key(tie.from), key(tie.to), tie.id);

      return { ...tie, path: through(points), label: isLabelled(tie) ? { x, y } : undefined };
    }),
  };
}

function through(points: Point[]): string {
  const moves = points.map((point, index) => {
    const next = points[index + 1];
    if (index === 0) return `M${spell(point)}`;
    return next ? `Q${spell(point, index === points.length - 2 ? next : between(point, next))}` : "";
  });
  return moves.join("");
}
