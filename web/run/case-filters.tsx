import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { CaseList } from "../../src/report/pages/case-list.ts";
import type { RunPage } from "../../src/report/pages/run-page.ts";
import { capitalised } from "../format.ts";
import { useKeys } from "../keys.ts";
import { CountTabs, Select } from "../parts/choice.tsx";
import { Icon } from "../parts/icon.tsx";
import { go, type Params, replace } from "../route.ts";
import { showCases } from "./place.ts";

interface CaseFiltersProps {
  readonly page: RunPage;
  readonly params: Params;
  readonly counts?: CaseList["counts"];
  readonly link: (change: Params) => string;
}

const typingPauseMs = 180;

export function CaseFilters({ page, params, counts, link }: CaseFiltersProps): JSX.Element {
  const choices = {
    category: page.categories.map(({ name }) => name),
    diagnosis: page.diagnoses.map(({ key, text }) => [key, capitalised(text)] as const),
  };
  return (
    <header class="filters">
      <h2>Cases</h2>
      <CountTabs label="Status" counts={counts ?? {}} current={params.status} link={(status) => link({ status })} />
      {Object.entries(choices).map(
        ([name, options]) =>
          options.length > 0 && (
            <Select
              key={name}
              label={capitalised(name)}
              value={params[name] ?? ""}
              options={[["", `Any ${name}`], ...options]}
              onChoose={(value) => go(link({ [name]: value }))}
            />
          ),
      )}
      <SearchBox search={params.search ?? ""} link={link} />
    </header>
  );
}

function SearchBox({ search, link }: { search: string } & Pick<CaseFiltersProps, "link">): JSX.Element {
  const box = useRef<HTMLInputElement>(null);
  // What is being typed, until the address has caught up with it.
  const [typed, setTyped] = useState<string>();
  const address = link({ search: typed });
  useKeys({
    "/": () => {
      // The results must be in view as well as the box.
      showCases();
      box.current?.focus();
      box.current?.select();
    },
  });
  useEffect(() => {
    if (typed === undefined) return;
    if (typed === search) return setTyped(undefined);
    const timer = setTimeout(() => replace(address), typingPauseMs);
    return () => clearTimeout(timer);
  }, [typed, search, address]);
  return (
    <label class="search">
      <Icon name="search" />
      <input
        ref={box}
        type="search"
        aria-label="Search cases"
        placeholder="Id, text or call"
        value={typed ?? search}
        onInput={(event) => setTyped(event.currentTarget.value)}
        onKeyDown={(event) => event.key === "Enter" && !event.isComposing && event.currentTarget.blur()}
      />
    </label>
  );
}
