import { useTranslation } from "react-i18next";
import { Link } from "react-router";
import { Badge, Code, Fact, Facts, Panel, Row, Stack, Text, useFormat } from "../ui";
import type { Investigation } from "./progress";
import { Sentence } from "./Sentence";

/** How the answer came about. */
export function Method({ investigation }: { investigation: Investigation }) {
  const { t } = useTranslation("ask");
  const { number } = useFormat();
  const { intent, skill, queries, evidence_quality: quality, reranker, answer, stop_reason } = investigation;
  if (!intent && !stop_reason) return null;
  return (
    <Panel title={t("method.title")}>
      <Facts>
        {intent && (
          <Fact label={t("method.intent")}>
            <Text>{intent}</Text>
          </Fact>
        )}
        {skill && (
          <Fact label={t("form.skill")}>
            <Link to="/ask?tab=skills">
              <Text>{skill}</Text>
            </Link>
          </Fact>
        )}
        {quality && (
          <Fact label={t("method.quality")}>
            <Stack gap={1}>
              <Row>
                <Badge tone={quality.sufficient ? "ok" : "warn"}>
                  {t(quality.sufficient ? "method.enough" : "method.tooLittle")}
                </Badge>
                {t("method.score", { score: number(quality.score) })}
              </Row>
              <Sentence>{quality.why}</Sentence>
            </Stack>
          </Fact>
        )}
        {!!quality?.missing.length && (
          <Fact label={t("method.missing")}>
            <Row gap={1}>
              {quality.missing.map((word) => (
                <Code key={word}>{word}</Code>
              ))}
            </Row>
          </Fact>
        )}
        {queries.length > 0 && (
          <Fact label={t("method.queries")}>
            <Stack gap={1}>
              {[...new Set(queries)].map((query) => (
                <Link key={query} to={`/knowledge?${new URLSearchParams({ q: query })}`}>
                  <Text lines={2}>{query}</Text>
                </Link>
              ))}
            </Stack>
          </Fact>
        )}
        {reranker && (
          <Fact label={t("method.reranker")}>
            <Text>{reranker}</Text>
          </Fact>
        )}
        {answer && <Fact label={t("method.modelRequests")}>{number(answer.model_requests)}</Fact>}
        {stop_reason && <Fact label={t("method.stopped")}>{t(`stop.${stop_reason}`)}</Fact>}
      </Facts>
    </Panel>
  );
}
