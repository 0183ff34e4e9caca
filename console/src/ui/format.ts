import { useTranslation } from "react-i18next";

const UNITS = [
  ["day", 86_400],
  ["hour", 3_600],
  ["minute", 60],
  ["second", 1],
] as const;
const unitFor = (seconds: number) => UNITS.find(([, size]) => Math.abs(seconds) >= size) ?? UNITS[3];

function formats(language: string) {
  const relative = new Intl.RelativeTimeFormat(language, { numeric: "auto", style: "narrow" });
  const amount = (value: number, unit: string) =>
    value.toLocaleString(language, { style: "unit", unit, unitDisplay: "narrow", maximumFractionDigits: 1 });
  return {
    number: (value: number, digits = 2) => value.toLocaleString(language, { maximumFractionDigits: digits }),
    percent: (share: number, digits = 1) =>
      share.toLocaleString(language, { style: "percent", maximumFractionDigits: digits }),
    clock: new Intl.DateTimeFormat(language, { timeStyle: "medium", hourCycle: "h23" }).format,
    dateTime: new Intl.DateTimeFormat(language, { dateStyle: "medium", timeStyle: "long", hourCycle: "h23" })
      .format,
    /** The two largest units: "4m 12s". */
    duration(seconds: number): string {
      if (seconds > 0 && seconds < 1) return amount(Math.round(seconds * 1000), "millisecond");
      if (seconds < 60) return amount(seconds, "second");
      const [unit, size] = unitFor(seconds);
      const [smaller, smallerSize] = unitFor(size - 1);
      const rest = Math.floor((seconds % size) / smallerSize);
      return amount(Math.floor(seconds / size), unit) + (rest ? ` ${amount(rest, smaller)}` : "");
    },
    fromNow(seconds: number): string {
      const [unit, size] = unitFor(seconds);
      return relative.format(Math.trunc(seconds / size), unit);
    },
  };
}

const byLanguage = new Map<string, ReturnType<typeof formats>>();

/** Numbers, times and durations in the chosen language. */
export function useFormat() {
  const { language } = useTranslation().i18n;
  const known = byLanguage.get(language) ?? formats(language);
  byLanguage.set(language, known);
  return known;
}
