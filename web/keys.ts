import { useLayoutEffect } from "preact/hooks";

/** Binds plain keys for as long as a page is shown, except while something is being typed. */
export function useKeys(actions: Readonly<Record<string, (() => unknown) | undefined>>): void {
  useLayoutEffect(() => {
    function press(event: KeyboardEvent): void {
      const typing = event.target instanceof Element && event.target.matches("input:not([type=checkbox]), select");
      // On a French keyboard, the row of digits gives other signs unless Shift is held.
      const action = actions[event.key] ?? actions[/^Digit(\d)$/.exec(event.code)?.[1] ?? ""];
      if (!action || typing || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
      event.preventDefault();
      // A digit grades an answer, and must not go on to grade the next while it is held.
      if (!(event.repeat && /\d/.test(event.code))) action();
    }
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  });
}
