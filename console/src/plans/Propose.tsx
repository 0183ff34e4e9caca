import { Wrench } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { useNavigate } from "react-router";
import { api } from "../api";
import { Button, Dialog, ErrorNotice } from "../ui";

/** It asks first, since a proposal runs sandboxes, replaces another, and under some policies goes on to apply. */
export function Propose({ run, again, size }: { run: string; again: boolean; size?: "small" }) {
  const { t } = useTranslation("plans");
  const navigate = useNavigate();
  const [open, setOpen] = useState(false);
  const close = () => setOpen(false);
  const propose = api.useMutation("post", "/api/v1/runs/{run_id}/plans", {
    onSuccess({ id }) {
      close();
      navigate(`/plans/${id}`);
    },
  });
  return (
    <>
      <Button
        icon={Wrench}
        size={size}
        onClick={() => {
          propose.reset();
          setOpen(true);
        }}
      >
        {t(again ? "propose.again" : "propose.action")}
      </Button>
      <Dialog
        open={open}
        title={t("propose.question")}
        onClose={close}
        actions={
          <>
            <Button onClick={close}>{t("cancel", { ns: "common" })}</Button>
            <Button
              variant="primary"
              busy={propose.isPending}
              onClick={() => propose.mutate({ params: { path: { run_id: run } } })}
            >
              {t("propose.confirm")}
            </Button>
          </>
        }
      >
        <p>{t("propose.consequence")}</p>
        <ErrorNotice error={propose.error} />
      </Dialog>
    </>
  );
}
