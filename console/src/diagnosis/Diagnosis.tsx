export function Diagnosis(_: { run: string }) {
  return null;
}
