import type { JSX } from "preact";
import { grouped } from "../../src/core/wording.ts";
import { capitalised } from "../format.ts";

interface SelectProps {
  readonly label: string;
  readonly value: string;
  /** Each is its own text, or has one beside it. */
  readonly options: readonly (string | readonly [value: string, text: string])[];
  readonly onChoose: (value: string) => void;
}

export function Select({ label, value, options, onChoose }: SelectProps): JSX.Element {
  const pairs = options.map((option) => (typeof option === "string" ? [option, option] : option));
  return (
    <select aria-label={label} value={value} onChange={(event) => onChoose(event.currentTarget.value)}>
      {pairs.map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
}

interface TabsProps {
  readonly label: string;
  /** How many cases each tab holds. The tab `all` stands for no filter. */
  readonly counts: Readonly<Record<string, number>>;
  readonly current?: string;
  readonly link: (tab: string | undefined) => string;
}

export function CountTabs({ label, counts, current = "all", link }: TabsProps): JSX.Element {
  const tabs = Object.entries(counts).filter(([tab, cases]) => cases > 0 || tab === current || tab === "all");
  return (
    <nav class="tabs" aria-label={label}>
      {tabs.map(([tab, cases]) => (
        <a key={tab} href={link(tab === "all" ? undefined : tab)} aria-current={tab === current}>
          {capitalised(tab)} <small>{grouped(cases)}</small>
        </a>
      ))}
    </nav>
  );
}
