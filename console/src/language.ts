import i18next from "i18next";
import { initReactI18next } from "react-i18next";
import type ask from "./ask/en.json";
import type common from "./common/en.json";
import type diagnosis from "./diagnosis/en.json";
import type evaluations from "./evaluations/en.json";
import type inbox from "./inbox/en.json";
import type knowledge from "./knowledge/en.json";
import type plans from "./plans/en.json";
import type policies from "./policies/en.json";
import type runs from "./runs/en.json";
import { recall, remember } from "./stored";
import type training from "./training/en.json";
import { printable } from "./ui/printable";
import type workbench from "./workbench/en.json";

declare module "i18next" {
  interface CustomTypeOptions {
    defaultNS: "common";
    resources: {
      ask: typeof ask;
      common: typeof common;
      diagnosis: typeof diagnosis;
      evaluations: typeof evaluations;
      inbox: typeof inbox;
      knowledge: typeof knowledge;
      plans: typeof plans;
      policies: typeof policies;
      runs: typeof runs;
      training: typeof training;
      workbench: typeof workbench;
    };
  }
}

export const LANGUAGES = { en: "English", "zh-CN": "简体中文" };

export function startLanguages(): void {
  const preferred = navigator.languages.find((tag) => /^(en|zh)\b/.test(tag));
  i18next.on("languageChanged", (language) => document.documentElement.setAttribute("lang", language));
  void i18next.use(initReactI18next).init({
    lng: recall("language") ?? (preferred?.startsWith("zh") ? "zh-CN" : "en"),
    supportedLngs: Object.keys(LANGUAGES),
    fallbackLng: "en",
    defaultNS: "common",
    resources: {},
    initAsync: false,
    // React escapes markup. This spells out what a value could hide or reorder in one of our sentences.
    interpolation: { escape: (value) => printable(String(value)) },
  });
  const files = import.meta.glob<object>("./*/{en,zh-CN}.json", { eager: true, import: "default" });
  for (const [path, strings] of Object.entries(files)) {
    const [, folder = "", language = ""] = path.replace(".json", "").split("/");
    i18next.addResourceBundle(language, folder, strings);
  }
}

export function chooseLanguage(language: string): void {
  remember("language", language);
  void i18next.changeLanguage(language);
}
