import { Check, X } from "lucide-react";
import { useTranslation } from "react-i18next";
import type { Schema } from "../api";
import { Prose } from "../plans/Prose";
import { Badge, Code, Diff, Fact, Facts, Grid, Notice, Row, Stack } from "../ui";
import { EventLink } from "./EventLink";

export function BisectResult({ run, result }: { run: string; result: Schema<"BisectResult"> }) {
  const { t } = useTranslation("diagnosis");
  const trials = tallied(result.trials);
  return (
    <>
      <Facts>
        <Fact label={t("bisect.check")}>
          <Code>{result.check}</Code>
        </Fact>
        {result.suspects.map((suspect) => (
          <Fact key={suspect.event_id} label={t("bisect.call")}>
            <EventLink run={run} place={suspect} /> <Code>{suspect.excerpt}</Code>
          </Fact>
        ))}
        <Fact label={t("bisect.trials")}>
          <Row gap={1}>
            {trials.map(({ seq, passed, ending, times }) => (
              <Badge
                key={`${seq} ${passed}`}
                tone={passed ? "ok" : "danger"}
                icon={passed ? Check : X}
                title={ending}
              >
                {t(passed ? "bisect.passes" : "bisect.fails", { seq })}
                {times > 1 && ` × ${times}`}
              </Badge>
            ))}
          </Row>
        </Fact>
      </Facts>
      {result.diff && <Diff patch={result.diff} />}
      <Grid min={280}>
        {result.passing && <Side side={result.passing} />}
        {result.failing && <Side side={result.failing} />}
      </Grid>
      {result.notes.map((note) => (
        <Notice key={note} tone="neutral">
          <Prose>{note}</Prose>
        </Notice>
      ))}
    </>
  );
}

/** In the order of the run. A snapshot is tried several times, to tell a break from a flaky check. */
function tallied(trials: Schema<"Trial">[]) {
  const outcomes = new Map<string, Schema<"Trial"> & { times: number }>();
  for (const trial of trials) {
    const key = `${trial.seq} ${trial.passed}`;
    outcomes.set(key, { ...trial, times: (outcomes.get(key)?.times ?? 0) + 1 });
  }
  return [...outcomes.values()].toSorted((a, b) => a.seq - b.seq);
}

function Side({ side: { seq, passed, ending, output } }: { side: Schema<"Side"> }) {
  const { t } = useTranslation("diagnosis");
  return (
    <Stack gap={1}>
      <h3>
        {t(passed ? "bisect.passes" : "bisect.fails", { seq })} <Code>{ending}</Code>
      </h3>
      {output.trim() ? (
        <Code block maxHeight={220}>
          {output.trimEnd()}
        </Code>
      ) : (
        <p className="muted">{t("bisect.silent")}</p>
      )}
    </Stack>
  );
}
