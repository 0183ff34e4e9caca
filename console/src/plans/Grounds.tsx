import { useTranslation } from "react-i18next";
import { Code, Fact, Facts, Panel, Stack, Text } from "../ui";
import { Prose } from "./Prose";
import type { Plan } from "./queries";

function Sentences({ lines }: { lines: string[] }) {
  return (
    <Stack gap={1}>
      {[...new Set(lines)].map((line) => (
        <Prose key={line}>{line}</Prose>
      ))}
    </Stack>
  );
}

/** Why this plan, and what will judge it. */
export function Grounds({ plan: { reason, evidence, review, author, proposed } }: { plan: Plan }) {
  const { t } = useTranslation("plans");
  const origin = !proposed ? "written" : author ? "asked" : "unasked";
  return (
    <Panel title={t("grounds.title")}>
      {reason && (
        <p>
          <Prose>{reason}</Prose>
        </p>
      )}
      <Facts>
        <Fact label={t("grounds.from")}>
          <Text>{t(`grounds.${origin}`, { author })}</Text>
        </Fact>
        {evidence.length > 0 && (
          <Fact label={t("grounds.evidence")}>
            <Sentences lines={evidence.slice(0, 1)} />
            {evidence.length > 1 && (
              <details>
                <summary className="muted">
                  {t("grounds.moreEvidence", { number: evidence.length - 1 })}
                </summary>
                <Sentences lines={evidence.slice(1)} />
              </details>
            )}
          </Fact>
        )}
        {review && review.reasons.length > 0 && (
          <Fact label={t(review.grade === "forbidden" ? "grounds.forbidden" : "grounds.needsApproval")}>
            <Sentences lines={review.reasons} />
          </Fact>
        )}
        {review && (
          <Fact label={t("grounds.check")}>
            {review.check ? <Code>{review.check}</Code> : t("grounds.noCheck")}
          </Fact>
        )}
      </Facts>
    </Panel>
  );
}
