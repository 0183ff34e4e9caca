import { Check, CircleHelp, Ellipsis, X } from "lucide-react";
import { useTranslation } from "react-i18next";
import type { Schema } from "../api";
import { Badge, Code, Fact, Facts, Panel, printable, Row, Stack, Text, Time } from "../ui";
import { Attempts } from "./Attempts";
import words from "./en.json";
import { Prose } from "./Prose";
import type { Plan } from "./queries";
import styles from "./Steps.module.css";

type Step = Schema<"RecoveryStep">;

const LOOKS = {
  running: { tone: "info", Icon: Ellipsis },
  completed: { tone: "ok", Icon: Check },
  failed: { tone: "danger", Icon: X },
  unknown: { tone: "warn", Icon: CircleHelp },
} as const;

const isDescribed = (name: string): name is keyof typeof words.capability =>
  Object.hasOwn(words.capability, name);

function Terms({ step: { command, parameters, targets, after }, above }: { step: Step; above?: Step }) {
  const { t } = useTranslation("plans");
  const followsTheOrder = after.join() === (above?.name ?? "");
  if (!command && parameters.length + targets.length === 0 && followsTheOrder) return null;
  return (
    <Facts>
      {command && (
        <Fact label={t("step.runs")}>
          <Code>{command}</Code>
        </Fact>
      )}
      {parameters.map(({ name, text }) => (
        <Fact key={name} label={printable(name)}>
          <Code block={text.length > 80}>{text}</Code>
        </Fact>
      ))}
      {targets.length > 0 && (
        <Fact label={t("step.targets")}>
          <Row gap={1}>
            {targets.map((path) => (
              <Code key={path}>{path}</Code>
            ))}
          </Row>
        </Fact>
      )}
      {!followsTheOrder && (
        <Fact label={t("step.after")}>
          <Text>{after.join(", ") || t("step.nothing")}</Text>
        </Fact>
      )}
    </Facts>
  );
}

function Progress({ record }: { record: Schema<"StepRecord"> }) {
  const { t } = useTranslation("plans");
  return (
    <>
      {record.detail && (
        <p>
          <Prose>{record.detail}</Prose>
        </p>
      )}
      {record.not_before && record.state === "running" && (
        <p className="muted">
          {t("step.nextAttempt")} <Time value={record.not_before} />
        </p>
      )}
      <Attempts record={record} />
      {record.compensation && (
        <p className="muted">
          <Prose>{record.compensation}</Prose>
        </p>
      )}
    </>
  );
}

export function Steps({ plan: { steps, ended } }: { plan: Plan }) {
  const { t } = useTranslation("plans");
  if (steps.length === 0) return null;
  return (
    <Panel title={t("step.title")}>
      <ol className={styles.steps}>
        {steps.map((step, index) => {
          const { name, capability, changes, record } = step;
          const look = record && LOOKS[record.state];
          return (
            <li key={name}>
              <span className={styles.mark} data-tone={look?.tone ?? "neutral"}>
                {look ? <look.Icon /> : index + 1}
              </span>
              <Stack gap={1}>
                <Row>
                  <h3>
                    <Text>{name}</Text>
                  </h3>
                  {changes && changes !== "nothing" && (
                    <Badge outline tone={changes === "copy" ? "neutral" : "warn"}>
                      {t(`step.changes.${changes}`)}
                    </Badge>
                  )}
                  {record && <Badge tone={look?.tone}>{t(`step.state.${record.state}`)}</Badge>}
                  {record?.compensated && <Badge>{t("step.takenBack")}</Badge>}
                  {!record && ended && <Badge>{t("step.neverRan")}</Badge>}
                </Row>
                <p className="muted">
                  <Code>{capability}</Code>{" "}
                  {isDescribed(capability)
                    ? t(`capability.${capability}`)
                    : !changes && t("step.unregistered")}
                </p>
                <Terms step={step} above={steps[index - 1]} />
                {record && <Progress record={record} />}
              </Stack>
            </li>
          );
        })}
      </ol>
    </Panel>
  );
}
