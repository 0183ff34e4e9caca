import { Text } from "../ui";
import type { Edge } from "./graph";
import { useWords } from "./words";

/** Whose word an edge is, and the recorded field that it rests on. */
export function EdgeNote({ edge }: { edge: Edge }) {
  const t = useWords();
  const who = edge.voice === "person" && edge.author ? edge.author : t(`voice.${edge.voice}`);
  return (
    <>
      {edge.note && <Text lines={3}>{edge.note}</Text>}
      <span>
        <Text>{t("edge.saidBy", { who })}</Text>
        {edge.record.kind !== "entry" && (
          <>
            {" "}
            · <Text mono>{edge.basis}</Text>
          </>
        )}
      </span>
    </>
  );
}
