import { useTranslation } from "react-i18next";
import { api } from "../api";
import { Code, CopyButton, Fact, Facts, Loaded, Panel, Text } from "../ui";

const ON_ONE_LINE = 60;
const spelled = (value: unknown) => JSON.stringify(value, null, 2);

/** The graph's own state, a field a row. */
export function State({ id }: { id: string }) {
  const { t } = useTranslation("ask");
  const query = api.useQuery(
    "get",
    "/api/v1/investigations/{investigation_id}/state",
    { params: { path: { investigation_id: id } } },
    { staleTime: 0 },
  );
  return (
    <Loaded query={query}>
      {({ values }) => (
        <Panel
          title={t("state.title")}
          description={t("state.about")}
          actions={<CopyButton text={spelled(values)} />}
        >
          <Facts>
            {Object.entries(values).map(([name, value]) => {
              const line = JSON.stringify(value);
              return (
                <Fact key={name} label={name}>
                  {line.length <= ON_ONE_LINE ? (
                    <Text mono>{line}</Text>
                  ) : (
                    <details>
                      <summary>
                        <Text mono>{`${line.slice(0, ON_ONE_LINE)}…`}</Text>
                      </summary>
                      <Code block maxHeight={360}>
                        {spelled(value)}
                      </Code>
                    </details>
                  )}
                </Fact>
              );
            })}
          </Facts>
        </Panel>
      )}
    </Loaded>
  );
}
