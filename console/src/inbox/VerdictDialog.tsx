import { type FormEvent, useId, useState } from "react";
import { useTranslation } from "react-i18next";
import { api, useSession } from "../api";
import { Prose } from "../plans/Prose";
import type { Plan } from "../plans/queries";
import { Button, Dialog, ErrorNotice, Field, Notice } from "../ui";
import { Arguments } from "./Arguments";
import { Consequences } from "./Consequences";
import type { Request } from "./queries";
import { Standing } from "./Standing";

const LONGEST_REASON = 4096;

interface Props {
  request: Request;
  plan?: Plan;
  /** Undefined while it is closed. */
  verdict?: "approve" | "deny";
  onClose: () => void;
}

/** It stays open when someone else answers first, or the request lapses, so that nobody takes that for their own answer. */
export function VerdictDialog({ request, plan, verdict, onClose }: Props) {
  const { t } = useTranslation("inbox");
  const form = useId();
  const person = useSession().data?.person;
  const [reason, setReason] = useState("");
  const give = api.useMutation("post", "/api/v1/requests/{request_id}/verdict", { onSuccess: onClose });
  const approve = verdict === "approve";
  const overtaken = request.state !== "pending" && !give.isPending;

  function submit(event: FormEvent) {
    event.preventDefault();
    give.mutate({
      params: { path: { request_id: request.id } },
      body: { digest: request.digest, approve, reason },
    });
  }
  function close() {
    if (!give.isPending) give.reset();
    onClose();
  }

  return (
    <>
      {/* A verdict that is on its way can still fail after its dialog is closed. */}
      {!verdict && <ErrorNotice error={give.error} />}
      <Dialog
        open={verdict !== undefined}
        title={t(`verdict.${verdict ?? "deny"}.${request.kind}`)}
        onClose={close}
        actions={
          <>
            <Button onClick={close}>{t(overtaken ? "close" : "cancel", { ns: "common" })}</Button>
            <Button
              type="submit"
              form={form}
              variant={approve ? "primary" : "danger"}
              busy={give.isPending}
              disabled={overtaken}
            >
              {t(approve ? "approve" : "deny")}
            </Button>
          </>
        }
      >
        {plan ? (
          <p>
            <Prose>{request.reason}</Prose>
          </p>
        ) : (
          <Arguments values={request.arguments} />
        )}
        {overtaken ? (
          <Notice alert tone="warn" title={t("verdict.overtaken")}>
            <Standing request={request} />
          </Notice>
        ) : (
          <>
            {approve ? <Consequences request={request} plan={plan} /> : <p>{t(`no.${request.kind}`)}</p>}
            <form id={form} onSubmit={submit}>
              <Field
                label={t("verdict.reason")}
                hint={t(request.kind === "call" ? "verdict.told" : "verdict.recorded", { person })}
              >
                <input
                  value={reason}
                  maxLength={LONGEST_REASON}
                  autoComplete="off"
                  onChange={(event) => setReason(event.target.value)}
                />
              </Field>
            </form>
            <ErrorNotice error={give.error} />
          </>
        )}
      </Dialog>
    </>
  );
}
