import { useEffect, useMemo, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button, Notice, Text, useParam } from "../ui";
import styles from "./Knowledge.module.css";

const AT_A_TIME = 1500;

/** A document's text as it is, never rendered. The lines that the address names are marked. */
export function Lines({ text }: { text: string }) {
  const [cited] = useParam("lines");
  const [, first = 0, last = first] = /^(\d+)(?:-(\d+))?$/.exec(cited) ?? [];
  const lines = useMemo(() => text.replace(/\n$/, "").split("\n"), [text]);
  return <Window key={cited} lines={lines} first={Number(first)} last={Number(last)} />;
}

function Window({ lines, first, last }: { lines: string[]; first: number; last: number }) {
  const { t } = useTranslation("knowledge");
  const beyond = first > lines.length;
  const middle = beyond ? 0 : first;
  const [from, setFrom] = useState(Math.max(0, middle - AT_A_TIME));
  const [to, setTo] = useState(middle + AT_A_TIME);
  const start = useRef<HTMLDivElement>(null);
  useEffect(() => void start.current?.scrollIntoView({ block: "start" }), []);
  return (
    <>
      {beyond && <Notice tone="warn">{t("lines.gone", { line: first })}</Notice>}
      <section className={styles.lines} tabIndex={0} aria-label={t("text")}>
        {from > 0 && (
          <Button size="small" onClick={() => setFrom(Math.max(0, from - AT_A_TIME))}>
            {t("lines.earlier", { count: from })}
          </Button>
        )}
        {lines.slice(from, to).map((line, index) => {
          const number = from + index + 1;
          const text = <Text mono>{line}</Text>;
          return (
            <div key={number} data-line={number} ref={number === first ? start : undefined}>
              {first <= number && number <= last ? <mark>{text}</mark> : text}
            </div>
          );
        })}
        {to < lines.length && (
          <Button size="small" onClick={() => setTo(to + AT_A_TIME)}>
            {t("lines.later", { count: lines.length - to })}
          </Button>
        )}
      </section>
    </>
  );
}
