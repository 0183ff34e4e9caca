export function Recovery(_: { run: string }) {
  return null;
}
