import { useLayoutEffect } from "preact/hooks";

const textFields = "input:not([type=checkbox], [type=radio]), textarea";

/** The keys that work a control. It keeps the focus once it has been used, so every other key is the page's. */
const ownKeys = {
  select: /^(Enter| |ArrowUp|ArrowDown|Home|End)$/,
  "[type=radio]": /^( |Arrow\w+)$/,
  "a, button, summary, [type=checkbox]": /^(Enter| )$/,
};

const worksControl = (target: Element, key: string): boolean =>
  Object.entries(ownKeys).some(([controls, keys]) => target.matches(controls) && keys.test(key));

/** Binds plain keys for as long as a page is shown, except while a text is being typed, which Escape ends. */
export function useKeys(actions: Readonly<Record<string, (() => unknown) | undefined>>): void {
  function actionOf({ target, key, code, repeat }: KeyboardEvent): (() => unknown) | undefined {
    if (target instanceof HTMLElement) {
      if (target.matches(textFields)) return key === "Escape" ? () => target.blur() : undefined;
      if (worksControl(target, key)) return undefined;
    }
    // On a French keyboard, the row of digits gives other signs unless Shift is held.
    const action = actions[key] ?? actions[/^Digit(\d)$/.exec(code)?.[1] ?? ""];
    // A digit grades an answer, and must not go on to grade the next while it is held.
    return action && repeat && /\d/.test(code) ? () => undefined : action;
  }

  useLayoutEffect(() => {
    function press(event: KeyboardEvent): void {
      const action = event.ctrlKey || event.metaKey || event.altKey || event.isComposing ? undefined : actionOf(event);
      if (action === undefined) return;
      event.preventDefault();
      action();
    }
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  });
}
