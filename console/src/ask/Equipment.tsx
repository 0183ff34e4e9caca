import { useTranslation } from "react-i18next";
import { api } from "../api";
import {
  Code,
  Fact,
  Facts,
  Grid,
  LinkButton,
  Loaded,
  Notice,
  Panel,
  Row,
  Stack,
  Stat,
  Text,
  Time,
  useFormat,
} from "../ui";
import styles from "./Ask.module.css";
import { EffectBadge } from "./badges";
import { propertiesOf } from "./inputs";
import { useSkills, useTools } from "./queries";
import { Sentence } from "./Sentence";

const ORIGINS = ["person", "recovery", "investigation"] as const;

function Problems({ problems }: { problems: string[] }) {
  return [...new Set(problems)].map((problem) => (
    <Notice key={problem} tone="warn">
      <Sentence>{problem}</Sentence>
    </Notice>
  ));
}

function Names({ label, names }: { label: string; names: string[] }) {
  if (!names.length) return null;
  return (
    <Fact label={label}>
      <Row gap={1}>
        {names.map((name) => (
          <Code key={name}>{name}</Code>
        ))}
      </Row>
    </Fact>
  );
}

const namesIn = (schema: Record<string, unknown>) => propertiesOf(schema).map(({ name }) => name);

export function Skills() {
  const { t } = useTranslation("ask");
  return (
    <Loaded query={useSkills()}>
      {({ items, model, problems }) => (
        <Stack gap={4}>
          <p className="muted">{model ? t("skills.model", { model }) : t("skills.noModel")}</p>
          <Problems problems={problems} />
          <Grid min={360}>
            {items.map(({ name, description, tools, input_schema, output_schema }) => (
              <Panel
                key={name}
                title={<Text>{name}</Text>}
                actions={
                  <LinkButton
                    size="small"
                    to={`/ask?${new URLSearchParams({ skill: name })}`}
                    aria-label={t("skills.useOne", { name })}
                  >
                    {t("skills.use")}
                  </LinkButton>
                }
              >
                <Sentence>{description}</Sentence>
                <Facts>
                  <Names label={t("skills.takes")} names={namesIn(input_schema)} />
                  <Names label={t("skills.gives")} names={namesIn(output_schema)} />
                  <Names label={t("tab.tools")} names={tools} />
                </Facts>
              </Panel>
            ))}
          </Grid>
        </Stack>
      )}
    </Loaded>
  );
}

export function Tools() {
  const { t } = useTranslation("ask");
  return (
    <Loaded query={useTools()}>
      {({ items, problems }) => (
        <Stack gap={4}>
          <p className="muted">{t("tools.guarded")}</p>
          <Problems problems={problems} />
          <Panel flush>
            <ul className={styles.rows}>
              {items.map(({ name, description, effect, input_schema, compensation }) => (
                <li key={name}>
                  <Row>
                    <h2>
                      <Text mono>{name}</Text>
                    </h2>
                    <EffectBadge effect={effect} />
                  </Row>
                  <Sentence>{description}</Sentence>
                  <Facts>
                    <Names label={t("skills.takes")} names={namesIn(input_schema)} />
                    <Names label={t("tools.undoneBy")} names={compensation ? [compensation] : []} />
                  </Facts>
                </li>
              ))}
            </ul>
          </Panel>
        </Stack>
      )}
    </Loaded>
  );
}

export function MemoryStats() {
  const { t } = useTranslation("ask");
  const { number } = useFormat();
  return (
    <Loaded query={api.useQuery("get", "/api/v1/memories/stats")}>
      {({ kinds, total, imported, most_imported, without_investigations }) => (
        <Stack gap={4}>
          <p className="muted">{t("memory.rule")}</p>
          {without_investigations && <Notice>{t("memory.partial")}</Notice>}
          <Grid min={140}>
            <Stat label={t("memory.total")} value={number(total)} />
            <Stat
              label={t("memory.imported")}
              value={number(imported)}
              hint={t("memory.ofMost", { most: number(most_imported) })}
            />
          </Grid>
          <Grid min={240}>
            {kinds.map(({ kind, count, origins, newest }) => (
              <Panel
                key={kind}
                title={t(`memory.kind.${kind}.name`)}
                actions={<strong>{number(count)}</strong>}
              >
                <p className="muted small">{t(`memory.kind.${kind}.holds`)}</p>
                {count > 0 && (
                  <Facts>
                    {ORIGINS.filter((origin) => origins[origin]).map((origin) => (
                      <Fact key={origin} label={t(`memory.origin.${origin}`)}>
                        {number(origins[origin] ?? 0)}
                      </Fact>
                    ))}
                    <Fact label={t("memory.newest")}>
                      <Time value={newest} />
                    </Fact>
                  </Facts>
                )}
              </Panel>
            ))}
          </Grid>
        </Stack>
      )}
    </Loaded>
  );
}
