import { useTranslation } from "react-i18next";
import { Prose } from "../plans/Prose";
import { Badge, Code, Fact, Facts, Notice, Panel, Row, Stack, Text } from "../ui";
import { Arguments } from "./Arguments";
import type { Request } from "./queries";

/** Exactly what a call or a step is, and why it waits. */
export function Subject({ request }: { request: Request }) {
  const { t } = useTranslation("inbox");
  const { call, tool, cwd, rules, reason } = request;
  const unsaid = call?.findings.filter(({ message }) => !reason.includes(message)) ?? [];
  return (
    <Panel
      title={t(call ? "subject.call" : "subject.step")}
      actions={
        call && (
          <Badge outline>
            <Text mono>{tool}</Text>
          </Badge>
        )
      }
    >
      <Arguments values={request.arguments} />
      {call?.redefinition && (
        <Notice tone="warn" title={t("subject.redefined")}>
          <Text>{call.redefinition}</Text>
        </Notice>
      )}
      {call?.sent && (
        <details>
          <summary className="muted small">{t("subject.rewritten")}</summary>
          <Stack gap={2}>
            <Arguments values={call.sent} />
          </Stack>
        </details>
      )}
      <Facts>
        {cwd && (
          <Fact label={t("subject.folder")}>
            <Text mono>{cwd}</Text>
          </Fact>
        )}
        {rules.length > 0 && (
          <Fact label={t("subject.rules")}>
            <Row gap={1}>
              {rules.map((rule) => (
                <Code key={rule}>{rule}</Code>
              ))}
            </Row>
          </Fact>
        )}
        <Fact label={t("subject.why")}>
          <Prose>{reason}</Prose>
        </Fact>
        {unsaid.map(({ message }) => (
          <Fact key={message} label={t("subject.drift")}>
            <Prose>{message}</Prose>
          </Fact>
        ))}
        {call?.description && (
          <Fact label={t("subject.description")}>
            <Text lines={3}>{call.description}</Text>
            <span className="muted small">{t("subject.unchecked")}</span>
          </Fact>
        )}
      </Facts>
    </Panel>
  );
}
