import { useTranslation } from "react-i18next";
import { Pairs, Panel, Text, Time } from "../ui";
import words from "./en.json";
import { Prose } from "./Prose";
import type { Plan } from "./queries";

const isPhase = (state: string): state is keyof typeof words.phase => Object.hasOwn(words.phase, state);

export function History({ plan: { transitions } }: { plan: Plan }) {
  const { t } = useTranslation("plans");
  if (transitions.length === 0) return null;
  return (
    <Panel title={t("history")}>
      <Pairs ordered>
        {transitions.map(({ seq, time, step, state, detail }) => (
          <li key={seq}>
            <span className="muted">
              <Time value={time} format="clock" />
            </span>
            <div>
              <strong>
                <Text>{`${step ? `${step} · ` : ""}${isPhase(state) ? t(`phase.${state}`) : state}`}</Text>
              </strong>
              <p className="muted">
                <Prose>{detail}</Prose>
              </p>
            </div>
          </li>
        ))}
      </Pairs>
    </Panel>
  );
}
