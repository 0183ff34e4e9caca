import { createContext, use } from "react";
import type { CaseGraph, Node } from "./graph";

/** The one graph and the one selection that every mode shares. */
export interface Bench {
  graph: CaseGraph;
  selected: Node | undefined;
  select: (id: string | null) => void;
}

export const BenchContext = createContext<Bench | null>(null);

export function useBench(): Bench {
  const bench = use(BenchContext);
  if (!bench) throw new Error("useBench needs a workbench around it");
  return bench;
}
