import { join } from "node:path";
import type { Contender, Finding, Workload } from "./bench.ts";
import { floor, type Load, laeEval, ours, runSuite } from "./contenders.ts";
import { installed } from "./installed.ts";
import { bareme, countLines, ensure, type Sample, start } from "./measure.ts";
import { promptfoo } from "./promptfoo.ts";
import { viewer } from "./viewer.ts";
import { workers } from "./workers.ts";

const instant = (cases: number): Load => ({ cases, latency: 0, atOnce: 64 });
const slow: Load = { cases: 2670, latency: 200, atOnce: 150 };
const nouns = { wall: "wall time", cpu: "CPU" };

function overFloor(key: keyof typeof nouns, own: Sample, least: Sample, atMost: number): Finding {
  return { what: `${nouns[key]} over the floor's`, value: own[key] / least[key], unit: "×", atMost };
}

interface Race extends Omit<Workload, "measure"> {
  readonly load: Load;
  readonly by: keyof typeof nouns;
  readonly atMost: number;
  /** How many times less CPU than promptfoo's is wanted. */
  readonly lead?: number;
}

/** promptfoo sits out the long races, which it does not finish in minutes. */
function race({ load, by, atMost, lead, ...workload }: Race): Workload {
  return {
    ...workload,
    async measure(bench) {
      const program = workload.long ? undefined : bench.settings.promptfoo;
      const taken = await bench.inTurn({
        floor: floor(bench, load),
        bareme: ours(bench, load),
        ...((program && { promptfoo: promptfoo(bench, load, program) }) as { promptfoo: Contender }),
      });
      const findings = [overFloor(by, taken.bareme, taken.floor, atMost)];
      if (!program || !lead) return findings;
      const value = taken.promptfoo.cpu / taken.bareme.cpu;
      return [...findings, { what: "promptfoo's CPU over Barème's", value, unit: "×", atLeast: lead }];
    },
  };
}

const startUp: Workload = {
  name: "start",
  title: "Starting the command",
  async measure(bench) {
    const taken = await bench.inTurn({
      "node -e 0": (folder) => start(folder, [process.execPath, "-e", "0"]).ended,
      "--version": (folder) => start(folder, bareme("--version")).ended,
      "--help": (folder) => start(folder, bareme("--help")).ended,
    });
    return (["--version", "--help"] as const).map((flag) => {
      return {
        what: `${flag} over node -e 0`,
        value: taken[flag].wall / taken["node -e 0"].wall,
        unit: "×",
        atMost: 2.5,
      };
    });
  },
};

/** Writes a text report of the folder's latest run, in which `marks` must find so many lines. */
function report(format: string, marks: RegExp, lines: number): Contender {
  return async (folder) => {
    const sample = await start(folder, bareme("report", "latest", "--format", format, "--out", "report")).ended;
    ensure(
      `lines of the ${format} report`,
      await countLines(join(folder, "report"), (line) => marks.test(line)),
      lines,
    );
    return sample;
  };
}

export const huge = (cases: number): Workload => ({
  name: String(cases),
  title: `${cases.toLocaleString("en")} cases, no latency, 64 at once; then their text reports and a resume with nothing to do`,
  long: true,
  async measure(bench) {
    const reports = {
      json: report("json", new RegExp(`^  "cases": ${cases},`), 1),
      jsonl: report("jsonl", /"id":"case-/, cases),
      csv: report("csv", /^"?case-\d/, cases),
      md: report("md", /^\| `?pass\b/, 1),
      junit: report("junit", /<testcase .*name="case-/, cases),
    };
    const taken = await bench.inTurn({
      "a tenth": ours(bench, instant(cases / 10)),
      bareme: ours(bench, instant(cases)),
      resume: runSuite(bench, instant(cases), 0, "--resume"),
      ...reports,
    });
    const memory = (what: string, sample: Sample): Finding => ({
      what,
      value: sample.memory,
      unit: " MB",
      atMost: 300,
    });
    return [
      memory("peak memory", taken.bareme),
      {
        what: "CPU per case over that with a tenth of the cases",
        value: taken.bareme.cpu / 10 / taken["a tenth"].cpu,
        unit: "×",
        atMost: 1,
      },
      {
        what: "the resume's wall time over the run's",
        value: taken.resume.wall / taken.bareme.wall,
        unit: "×",
        atMost: 0.1,
      },
      ...Object.keys(reports).map((format) =>
        memory(`peak memory of the ${format} report`, taken[format as keyof typeof reports]),
      ),
    ];
  },
});

const legal: Workload = {
  name: "lae-eval",
  title: "lae-eval run with its files: 2,670 cases, 200 ms a call, 150 at once",
  async measure(bench) {
    const taken = await bench.inTurn({ floor: floor(bench, slow), "lae-eval": laeEval(bench, slow) });
    return [overFloor("wall", taken["lae-eval"], taken.floor, 1.25)];
  },
};

export const workloads: readonly Workload[] = [
  startUp,
  race({ name: "30", title: "30 cases, no latency", load: instant(30), by: "wall", atMost: 3 }),
  race({
    name: "2000",
    title: "2,000 cases, no latency, 64 at once",
    load: instant(2000),
    by: "cpu",
    atMost: 3,
    lead: 7,
  }),
  race({ name: "latency", title: "2,670 cases, 200 ms a call, 150 at once", load: slow, by: "wall", atMost: 1.1 }),
  race({
    name: "20000",
    title: "20,000 cases, no latency, 64 at once",
    long: true,
    load: instant(20_000),
    by: "cpu",
    atMost: 3,
  }),
  huge(200_000),
  legal,
  workers,
  viewer,
  installed,
];
