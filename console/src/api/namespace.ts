/** The namespace stands before the "#", so that every link keeps it and a shared address opens the same thing. */
export const chosenNamespace = new URLSearchParams(location.search).get("namespace") ?? undefined;

export function chooseNamespace(namespace: string): void {
  const section = location.hash.split(/[/?]/)[1] ?? "";
  location.assign(`?${new URLSearchParams({ namespace })}#/${section}`);
}
