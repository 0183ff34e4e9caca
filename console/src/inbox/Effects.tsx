import { useTranslation } from "react-i18next";
import type { Schema } from "../api";
import { Badge, Code, Notice, Pairs, Panel, Row, Text, type Tone } from "../ui";

type Effect = Schema<"Effect">;

/** The gravest first. */
const TONES = {
  unknown: "danger",
  delete: "danger",
  privilege: "danger",
  history: "danger",
  infrastructure: "warn",
  database: "warn",
  publish: "warn",
  network: "warn",
  write: "warn",
  read: "neutral",
  exec: "neutral",
} as const satisfies Record<Effect["kind"], Tone>;
const gravity = ({ kind }: Effect) => Object.keys(TONES).indexOf(kind);
const nameOf = ({ program, action }: Effect) => `${program} ${action}`.trim();

function Line({ effect }: { effect: Effect }) {
  const { t } = useTranslation("inbox");
  const { kind, target, scope, tags } = effect;
  return (
    <li>
      <Badge tone={TONES[kind]}>{t(`effects.kind.${kind}`)}</Badge>
      <Row>
        <Text mono>{target || nameOf(effect)}</Text>
        {scope && (
          <Badge outline tone={scope === "outside" || scope === "unresolved" ? "warn" : "neutral"}>
            {t(`effects.scope.${scope}`)}
          </Badge>
        )}
        {tags.map((tag) => (
          <Badge key={tag} outline tone={tag === "secret" ? "danger" : "neutral"}>
            <Text>{tag}</Text>
          </Badge>
        ))}
        {target && <Text muted>{nameOf(effect)}</Text>}
      </Row>
    </li>
  );
}

type Call = Pick<Schema<"HeldCall">, "effects" | "more_effects">;

export function Effects({ call: { effects, more_effects } }: { call: Call }) {
  const { t } = useTranslation("inbox");
  if (effects.length === 0) return null;
  const programs = new Set(effects.filter(({ kind }) => kind === "exec").map(nameOf));
  const others = effects.filter(({ kind }) => kind !== "exec").toSorted((a, b) => gravity(a) - gravity(b));
  return (
    <Panel title={t("effects.title")} description={t("effects.caveat")}>
      <Pairs>
        {[...new Map(others.map((effect) => [JSON.stringify(effect), effect]))].map(([key, effect]) => (
          <Line key={key} effect={effect} />
        ))}
        {programs.size > 0 && (
          <li>
            <Badge>{t("effects.kind.exec")}</Badge>
            <Row gap={1}>
              {[...programs].map((name) => (
                <Code key={name}>{name}</Code>
              ))}
            </Row>
          </li>
        )}
      </Pairs>
      {more_effects && <Notice tone="warn">{t("effects.more")}</Notice>}
    </Panel>
  );
}
