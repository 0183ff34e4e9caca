import { Brain, MessageCircleQuestion, Send, Sparkles, Wrench } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { Link, useNavigate, useSearchParams } from "react-router";
import { api } from "../api";
import {
  Button,
  ErrorNotice,
  Notice,
  Page,
  Panel,
  Row,
  Stack,
  Tabs,
  Text,
  useChoice,
  useSetParams,
} from "../ui";
import styles from "./Ask.module.css";
import { MemoryStats, Skills, Tools } from "./Equipment";
import { History } from "./History";
import { BLANK } from "./inputs";
import type { NodeName } from "./progress";
import { QuestionForm } from "./QuestionForm";
import { WorkflowGraph } from "./WorkflowGraph";

const TABS = ["questions", "skills", "tools", "memory"] as const;
const ICONS = { questions: MessageCircleQuestion, skills: Sparkles, tools: Wrench, memory: Brain };
const PREFILLED = ["text", "skill", "run", "repository", "revision", "follows"] as const;

export function AskPage() {
  const { t } = useTranslation(["ask", "common"]);
  const setParams = useSetParams();
  const [tab] = useChoice("tab", TABS);
  return (
    <Page title={t("common:nav.ask")}>
      <Tabs
        label={t("tab.label")}
        tabs={TABS.map((id) => ({ id, icon: ICONS[id], label: t(`tab.${id}`) }))}
        value={tab}
        onChange={(id) => setParams({ tab: id === "questions" ? null : id }, { push: true })}
      >
        {/* Only hidden, so that a look at the skills loses no question. */}
        <div hidden={tab !== "questions"} className={styles.container}>
          <Questions />
        </div>
        {tab === "skills" && <Skills />}
        {tab === "tools" && <Tools />}
        {tab === "memory" && <MemoryStats />}
      </Tabs>
    </Page>
  );
}

function Questions() {
  const { t } = useTranslation("ask");
  const navigate = useNavigate();
  const [params] = useSearchParams();
  const [breakpoints, setBreakpoints] = useState<NodeName[]>([]);
  const ask = api.useMutation("post", "/api/v1/investigations", {
    onSuccess: ({ id }) => navigate(`/ask/${id}`),
  });
  const stats = api.useQuery("get", "/api/v1/knowledge/stats").data;
  const initial = {
    ...BLANK,
    ...Object.fromEntries(PREFILLED.map((name) => [name, params.get(name) ?? ""])),
  };
  return (
    <div className={styles.columns}>
      <Stack gap={4}>
        {stats?.documents === 0 && (
          <Notice action={<Link to="/knowledge">{t("form.addDocuments")}</Link>}>
            {t("form.noDocuments")}
          </Notice>
        )}
        <Panel>
          {initial.follows && (
            <p className="muted small">
              {t("form.follows")}{" "}
              <Link to={`/ask/${encodeURIComponent(initial.follows)}`}>
                <Text mono>{initial.follows}</Text>
              </Link>
            </p>
          )}
          <QuestionForm
            key={JSON.stringify(initial)}
            initial={initial}
            onSubmit={(question) => ask.isPending || ask.mutate({ body: { question, breakpoints } })}
          >
            <ErrorNotice error={ask.error} />
            <Row gap={3}>
              <Button type="submit" variant="primary" icon={Send} busy={ask.isPending}>
                {t("form.ask")}
              </Button>
              {breakpoints.length > 0 && (
                <span className="muted small">
                  {t("form.pauses", { nodes: breakpoints.map((node) => t(`node.${node}.name`)).join(", ") })}
                </span>
              )}
            </Row>
          </QuestionForm>
        </Panel>
      </Stack>
      <WorkflowGraph hint={t("graph.hint.before")} breakpoints={breakpoints} onBreakpoints={setBreakpoints} />
      <Stack gap={4}>
        <History />
      </Stack>
    </div>
  );
}
