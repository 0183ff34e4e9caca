import { useCallback } from "react";
import { useNavigate, useSearchParams } from "react-router";

type Changes = Record<string, string | null | undefined>;

/** Changes parameters of the page's address and keeps the others. An empty value removes one. */
export function useSetParams(): (changes: Changes, options?: { push?: boolean }) => void {
  const navigate = useNavigate();
  return useCallback(
    (changes, options) => {
      // From the address itself, so that two changes in one event both hold.
      const params = new URLSearchParams(location.hash.split("?")[1]);
      for (const [name, value] of Object.entries(changes)) {
        if (value) params.set(name, value);
        else params.delete(name);
      }
      navigate({ search: params.toString() }, { replace: !options?.push });
    },
    [navigate],
  );
}

/** State that lives in the address, so that a link shares it. It is "" when absent. */
export function useParam(name: string): [string, (value: string | null | undefined) => void] {
  const [params] = useSearchParams();
  const setParams = useSetParams();
  const set = useCallback((value: Changes[string]) => setParams({ [name]: value }), [name, setParams]);
  return [params.get(name) ?? "", set];
}

/** One of `choices`: the first, unless the address names another. */
export function useChoice<const Choice extends string>(
  name: string,
  choices: readonly [Choice, ...Choice[]],
): [Choice, (value: Choice) => void] {
  const [value, set] = useParam(name);
  return [choices.find((choice) => choice === value) ?? choices[0], set];
}
