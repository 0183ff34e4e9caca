import { useMutation } from "@tanstack/react-query";
import { LogOut, Settings2 } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { send, useSession } from "../api";
import { chooseLanguage, LANGUAGES } from "../language";
import { Button, Dialog, ErrorNotice, Fact, Facts, Field, Grid, Text } from "../ui";
import { chooseTheme, chosenTheme, THEMES, type Theme } from "./theme";

export function Settings() {
  const { t, i18n } = useTranslation();
  const { data: session } = useSession();
  const [open, setOpen] = useState(false);
  const signOut = useMutation({
    mutationFn: (path: string) => send(path, { method: "POST" }),
    onSuccess: () => location.reload(),
  });
  const way = session?.sign_out;
  return (
    <>
      <Button variant="ghost" icon={Settings2} label={t("settings.title")} onClick={() => setOpen(true)} />
      <Dialog
        open={open}
        title={t("settings.title")}
        onClose={() => setOpen(false)}
        actions={
          way && (
            <Button icon={LogOut} busy={signOut.isPending} onClick={() => signOut.mutate(way)}>
              {t("session.signOut")}
            </Button>
          )
        }
      >
        <Grid min={160}>
          <Field label={t("settings.theme")}>
            <select
              defaultValue={chosenTheme()}
              onChange={(event) => chooseTheme(event.target.value as Theme)}
            >
              {THEMES.map((theme) => (
                <option key={theme} value={theme}>
                  {t(`settings.${theme}`)}
                </option>
              ))}
            </select>
          </Field>
          <Field label={t("settings.language")}>
            <select value={i18n.language} onChange={(event) => chooseLanguage(event.target.value)}>
              {Object.entries(LANGUAGES).map(([tag, name]) => (
                <option key={tag} value={tag} lang={tag}>
                  {name}
                </option>
              ))}
            </select>
          </Field>
        </Grid>
        {session && (
          <Facts>
            <Fact label={t("session.signedInAs")}>
              <Text>{session.person}</Text>
            </Fact>
            <Fact label={t("session.version")}>
              {session.version} ·{" "}
              <a href="licenses.txt" target="_blank" rel="noopener">
                {t("settings.licences")}
              </a>
            </Fact>
          </Facts>
        )}
        <ErrorNotice error={signOut.error} />
      </Dialog>
    </>
  );
}
