import { Check, Hourglass, LoaderCircle, Pause, X } from "lucide-react";
import { useId, useMemo } from "react";
import { useTranslation } from "react-i18next";
import { api, type Schema } from "../api";
import { Loaded, Panel } from "../ui";
import { BOX, draw } from "./drawing";
import styles from "./Graph.module.css";
import type { NodeName, Progress } from "./progress";

const LOOKS = {
  unvisited: { tone: "neutral", icon: undefined },
  finished: { tone: "ok", icon: Check },
  started: { tone: "accent", icon: LoaderCircle },
  paused: { tone: "warn", icon: Pause },
  waiting: { tone: "warn", icon: Hourglass },
  failed: { tone: "danger", icon: X },
} as const;

interface Props {
  progress?: Progress;
  breakpoints: readonly NodeName[];
  onBreakpoints: (nodes: NodeName[]) => void;
  /** When a breakpoint that is set now would stop it. */
  hint: string;
}

export function WorkflowGraph({ hint, ...rest }: Props) {
  const { t } = useTranslation("ask");
  const workflow = api.useQuery("get", "/api/v1/workflow", {}, { staleTime: "static" });
  return (
    <Panel title={t("graph.title")} description={hint} className={styles.panel}>
      <Loaded query={workflow}>{(workflow) => <Drawing workflow={workflow} {...rest} />}</Loaded>
    </Panel>
  );
}

function Drawing({
  workflow,
  progress: { path, current } = { path: [] },
  breakpoints,
  onBreakpoints,
}: Omit<Props, "hint"> & { workflow: Schema<"Workflow"> }) {
  const { t } = useTranslation("ask");
  const arrow = useId();
  const { width, height, boxes, lines } = useMemo(() => draw(workflow), [workflow]);
  const walked = current ? [...path, current.node] : path;
  const taken = new Set(walked.map((node, index) => `${walked[index - 1]} ${node}`));
  const isTaken = ({ source, target }: Schema<"WorkflowEdge">) => taken.has(`${source} ${target}`);
  const takenLast = lines.toSorted((one, other) => Number(isTaken(one)) - Number(isTaken(other)));
  const toggle = (node: NodeName) =>
    onBreakpoints(
      breakpoints.includes(node) ? breakpoints.filter((each) => each !== node) : [...breakpoints, node],
    );
  const share = (part: number, whole: number) => `${(100 * part) / whole}%`;
  return (
    <div className={styles.drawing} style={{ maxWidth: width }}>
      <svg viewBox={`0 0 ${width} ${height}`} aria-hidden="true">
        {[false, true].map((look) => (
          <marker
            key={String(look)}
            id={`${arrow}${look}`}
            viewBox="0 0 8 8"
            refX={7}
            refY={4}
            markerWidth={7}
            markerHeight={7}
            markerUnits="userSpaceOnUse"
            orient="auto"
          >
            <path d="M0,0 L8,4 L0,8 Z" className={styles.arrow} data-taken={look} />
          </marker>
        ))}
        {takenLast.map(({ source, target, path }) => {
          const edge = `${source} ${target}`;
          return (
            <path
              key={edge}
              d={path}
              className={styles.line}
              data-edge={edge}
              data-taken={taken.has(edge)}
              markerEnd={`url(#${arrow}${taken.has(edge)})`}
            />
          );
        })}
      </svg>
      {boxes.map(({ name, at }) => {
        const visits = path.filter((node) => node === name).length;
        const state = current?.node === name ? current.happened : visits ? "finished" : "unvisited";
        const { tone, icon: Icon } = LOOKS[state];
        const label = t(`node.${name}.name`) + (visits > 1 ? ` ×${visits}` : "");
        return (
          <button
            key={name}
            type="button"
            className={styles.node}
            data-tone={tone}
            data-state={state}
            aria-pressed={breakpoints.includes(name)}
            aria-label={t("graph.breakpoint", { node: label, state: t(`happened.${state}`) })}
            title={t(`node.${name}.does`)}
            onClick={() => toggle(name)}
            style={{
              left: share(at.x, width),
              top: share(at.y, height),
              width: share(BOX.width, width),
              height: share(BOX.height, height),
            }}
          >
            <span className={styles.breakpoint} />
            <span className={styles.name}>{label}</span>
            {Icon && <Icon />}
          </button>
        );
      })}
    </div>
  );
}
