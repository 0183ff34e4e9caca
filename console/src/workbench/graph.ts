import type { Schema } from "../api";

type Document = Schema<"Workbench">;
export type Node = Document["graph"]["nodes"][number];
export type Edge = Document["graph"]["edges"][number];
export type Finding = Document["findings"][number];
export type Layer = Node["layer"];
export type NodeType = Node["type"];
export type Relation = Edge["relation"];

export const LAYERS = ["knowledge", "control", "execution"] as const;

export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}

const compare = (a: string, b: string) => Number(a > b) - Number(a < b);

/** What people wrote comes first. This orders lists, and says nothing of causes. */
function asRecorded({ record: a }: Node, { record: b }: Node): number {
  return Number(a.kind !== "entry") - Number(b.kind !== "entry") || compare(a.of, b.of) || a.seq - b.seq;
}

/** A case's document, indexed once for all five modes. */
export class CaseGraph {
  readonly nodes: readonly Node[];
  /** Without those that only say that a node is in its case or its run, which would tie everything together. */
  readonly edges: readonly Edge[];
  readonly brief: ReadonlySet<string>;
  readonly #byId: Map<string, Node>;
  readonly #into: Map<string, Edge[]>;
  readonly #outOf: Map<string, Edge[]>;

  constructor(readonly document: Document) {
    this.nodes = document.graph.nodes.toSorted(asRecorded);
    this.#byId = new Map(this.nodes.map((node) => [node.id, node]));
    this.edges = document.graph.edges.filter(
      (edge) => !["run", "entry.node"].includes(edge.basis) || this.node(edge.target)?.type === "run",
    );
    this.brief = new Set(document.brief);
    this.#into = groupBy(this.edges, (edge) => edge.target);
    this.#outOf = groupBy(this.edges, (edge) => edge.source);
  }

  node(id: string): Node | undefined {
    return this.#byId.get(id);
  }

  named(ids: Iterable<string>): Node[] {
    return [...ids].flatMap((id) => this.node(id) ?? []);
  }

  ofType(type: NodeType): Node[] {
    return this.nodes.filter((node) => node.type === type);
  }

  into(id: string): readonly Edge[] {
    return this.#into.get(id) ?? [];
  }

  outOf(id: string): readonly Edge[] {
    return this.#outOf.get(id) ?? [];
  }

  neighbours(id: string): string[] {
    return [...this.into(id).map((edge) => edge.source), ...this.outOf(id).map((edge) => edge.target)];
  }

  /** A step's state goes by the step's title: its own only repeats its type before that. */
  title(node: Node): string {
    return (node.id.startsWith("state:") && this.node(node.id.slice("state:".length))?.title) || node.title;
  }
}

/** Each id that `next` leads to within `reach` moves, nearest first, with its distance. */
export function distances(
  starts: string[],
  next: (id: string) => string[],
  reach = Infinity,
): Map<string, number> {
  const found = new Map(starts.map((id) => [id, 0]));
  for (const [id, distance] of found) {
    if (distance === reach) break;
    for (const other of next(id)) if (!found.has(other)) found.set(other, distance + 1);
  }
  return found;
}

export const bears = (edge: Edge) => edge.relation === "supports" || edge.relation === "checks";
