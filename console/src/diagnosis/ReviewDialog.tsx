import { type FormEvent, useId, useState } from "react";
import { useTranslation } from "react-i18next";
import { api, type Schema } from "../api";
import { Button, Code, Dialog, ErrorNotice, Fact, Facts, Field, printable, Stack } from "../ui";

const CLASSES: Schema<"FailureClass">[] = [
  "tool_execution_failure",
  "tool_schema_failure",
  "provider_transport_failure",
  "validation_closure_failure",
  "state_rollback_failure",
  "loop_progress_failure",
  "planning_context_failure",
  "security_policy_failure",
];
const LONGEST_NOTE = 2000;

interface Props {
  run: string;
  shown: Schema<"Case">;
  correcting: boolean;
  onClose: () => void;
}

export function ReviewDialog({ run, shown, correcting, onClose }: Props) {
  const { t } = useTranslation("diagnosis");
  const [open, setOpen] = useState(true);
  const close = () => setOpen(false); // the browser then gives the focus back, and calls onClose
  const [form, cited] = [useId(), useId()];
  const [failureClass, setClass] = useState(shown.failure_class ?? undefined);
  const [root, setRoot] = useState(String(shown.root?.seq ?? ""));
  const [resolution, setResolution] = useState(shown.resolution ?? "");
  const confirm = api.useMutation("post", "/api/v1/runs/{run_id}/diagnosis/confirmation", {
    onSuccess: close,
  });
  const submit = (event: FormEvent) => {
    event.preventDefault();
    const correction = correcting ? { failure_class: failureClass, root: `event ${Number(root)}` } : {};
    const body = { case_id: shown.id, revision: shown.revision, resolution, ...correction };
    confirm.mutate({ params: { path: { run_id: run } }, body });
  };
  const actions = (
    <>
      <Button onClick={close}>{t("review.cancel")}</Button>
      <Button type="submit" form={form} variant="primary" busy={confirm.isPending}>
        {t("review.submit")}
      </Button>
    </>
  );
  return (
    <Dialog
      open={open}
      title={t(correcting ? "review.correctTitle" : "review.confirmTitle")}
      onClose={onClose}
      actions={actions}
    >
      <form id={form} onSubmit={submit}>
        <Stack>
          {correcting ? (
            <>
              <Field label={t("review.class")}>
                <select
                  required
                  value={failureClass ?? ""}
                  onChange={({ target }) => setClass(CLASSES.find((each) => each === target.value))}
                >
                  {!failureClass && <option value="" />}
                  {CLASSES.map((each) => (
                    <option key={each} value={each}>
                      {t(`class.${each}`)}
                    </option>
                  ))}
                </select>
              </Field>
              <Field label={t("review.rootEvent")} hint={t("review.rootHint")}>
                <input
                  required
                  type="number"
                  min={1}
                  max={shown.run?.events}
                  list={cited}
                  value={root}
                  onChange={({ target }) => setRoot(target.value)}
                />
              </Field>
              <Named run={run} seq={Number(root)} />
              <datalist id={cited}>
                {shown.evidence?.map((each) => (
                  <option key={`${each.seq} ${each.says}`} value={each.seq}>
                    {printable(each.excerpt)}
                  </option>
                ))}
              </datalist>
            </>
          ) : (
            <Facts>
              {failureClass && <Fact label={t("review.class")}>{t(`class.${failureClass}`)}</Fact>}
              <Fact label={t("root")}>
                <Code>{shown.root?.excerpt}</Code>
              </Fact>
            </Facts>
          )}
          <Field label={t("review.note")} hint={t("review.noteHint")}>
            <textarea
              rows={3}
              maxLength={LONGEST_NOTE}
              value={resolution}
              onChange={({ target }) => setResolution(target.value)}
            />
          </Field>
          <ErrorNotice error={confirm.error} />
        </Stack>
      </form>
    </Dialog>
  );
}

/** The event behind a number, so that nobody vouches for a typing mistake. */
function Named({ run, seq }: { run: string; seq: number }) {
  const { data } = api.useQuery(
    "get",
    "/api/v1/runs/{run_id}/events",
    { params: { path: { run_id: run }, query: { after: seq - 1, limit: 1 } } },
    { enabled: Number.isInteger(seq) && seq >= 1 },
  );
  const entry = data?.items[0];
  return entry && <Code block>{`${entry.tool || entry.kind}: ${entry.line}`}</Code>;
}
