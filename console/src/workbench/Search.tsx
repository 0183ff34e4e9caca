import { useMemo } from "react";
import { Panel } from "../ui";
import { useBench } from "./bench";
import { NodeList } from "./Paged";
import { Aside } from "./Section";
import { useStatusWord, useWords } from "./words";

/** The nodes that hold every word. An id that is typed in full comes first, and then titles that hold the phrase. */
export function SearchResults({ query }: { query: string }) {
  const t = useWords();
  const statusWord = useStatusWord();
  const { graph } = useBench();
  const found = useMemo(() => {
    const phrase = query.trim().toLowerCase();
    const words = phrase.split(/\s+/);
    const matching = graph.nodes.filter((node) => {
      const kind = [node.type, t(`type.${node.type}`), node.status, statusWord(node.status)];
      const all = [
        node.id,
        node.title,
        node.text,
        node.author,
        ...kind,
        ...node.targets,
        ...Object.values(node.facts),
      ];
      const text = all.join(" ").toLowerCase();
      return words.every((word) => text.includes(word));
    });
    const rank = ({ id, title }: (typeof matching)[number]) =>
      id === phrase ? 0 : title.toLowerCase().includes(phrase) ? 1 : 2;
    return matching.sort((a, b) => rank(a) - rank(b));
  }, [graph, query, t, statusWord]);
  return (
    <Panel flush title={<span aria-live="polite">{t("search.found", { total: found.length })}</span>}>
      {found.length ? <NodeList key={query} nodes={found} size={5} /> : <Aside>{t("search.none")}</Aside>}
    </Panel>
  );
}
