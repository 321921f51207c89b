import { join } from "node:path";
import { batch } from "./batch.ts";
import type { Contender, Finding, Workload } from "./bench.ts";
import { floor, type Load, laeEval, otherBuild, ours, runSuite } from "./contenders.ts";
import { inputs } from "./inputs.ts";
import { installed } from "./installed.ts";
import { bareme, countLines, ensure, type Sample, start } from "./measure.ts";
import { promptfoo } from "./promptfoo.ts";
import { viewer } from "./viewer.ts";
import { workers } from "./workers.ts";

const instant = (cases: number): Load => ({ cases, latency: 0, atOnce: 64 });
const slow: Load = { cases: 2670, latency: 200, atOnce: 150 };

function timesOf(what: string, value: number, atMost: number): Finding {
  return { what, value, unit: "×", atMost };
}

const startUp: Workload = {
  name: "start",
  title: "Starting the command",
  async measure(bench) {
    await bench.inTurn({
      "node -e 0": (folder) => start(folder, [process.execPath, "-e", "0"]).ended,
      "--version": (folder) => start(folder, bareme("--version")).ended,
      "--help": (folder) => start(folder, bareme("--help")).ended,
    });
    return [];
  },
};

const small: Workload = {
  name: "30",
  title: "30 cases, no latency; held against --promptfoo",
  async measure(bench) {
    const [load, program] = [instant(30), bench.settings.promptfoo];
    const usual = { floor: floor(bench, load), bareme: ours(bench, load) };
    if (!program) return bench.inTurn(usual).then(() => []);
    const taken = await bench.inTurn({ ...usual, promptfoo: promptfoo(bench, load, program) });
    const value = taken.promptfoo.wall / taken.bareme.wall;
    return [{ what: "promptfoo's wall time over Barème's", value, unit: "×", atLeast: 4 }];
  },
};

const latency: Workload = {
  name: "latency",
  title: "2,670 cases, 200 ms a call, 150 at once",
  async measure(bench) {
    const taken = await bench.inTurn({ floor: floor(bench, slow), bareme: ours(bench, slow) });
    return [timesOf("wall time over the floor's", taken.bareme.wall / taken.floor.wall, 1.15)];
  },
};

const large: Workload = {
  name: "20000",
  title: "20,000 cases, no latency, 64 at once; held against --against",
  long: true,
  async measure(bench) {
    const [load, checkout] = [instant(20_000), bench.settings.against];
    const usual = { floor: floor(bench, load), bareme: ours(bench, load) };
    if (!checkout) return bench.inTurn(usual).then(() => []);
    const taken = await bench.inTurn({ ...usual, other: otherBuild(bench, load, checkout) });
    return [timesOf("CPU over the other build's", taken.bareme.cpu / taken.other.cpu, 1.15)];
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

const repeated: Workload = {
  name: "repeats",
  title: "5 cases repeated 200 and 2,000 times, no latency, and their HTML reports",
  long: true,
  async measure(bench) {
    const run = (repeats: number): Contender => ours(bench, { ...instant(5), repeats });
    const html = report("html", /<!doctype html>/i, 1);
    const taken = await bench.inTurn({
      "run 200": run(200),
      "html 200": html,
      "run 2000": run(2000),
      "html 2000": html,
    });
    return (["run", "html"] as const).map((what) =>
      timesOf(`${what}: CPU with ten times the repeats`, taken[`${what} 2000`].cpu / taken[`${what} 200`].cpu, 10),
    );
  },
};

const conversations: Workload = {
  name: "turns",
  title: "2,000 conversations of 5 turns and 10,000 single questions, no latency, 64 at once",
  long: true,
  async measure(bench) {
    const taken = await bench.inTurn({
      questions: ours(bench, instant(10_000)),
      turns: ours(bench, { ...instant(2000), turns: 5 }),
    });
    return [
      timesOf("CPU per call over that of single questions", taken.turns.cpu / taken.questions.cpu, 1.2),
      { what: "peak memory", value: taken.turns.memory, unit: " MB", atMost: 300 },
    ];
  },
};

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
      resume: runSuite(bench, instant(cases), 0, ["--resume", "latest"]),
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
    return [timesOf("wall time over the floor's", taken["lae-eval"].wall / taken.floor.wall, 1.25)];
  },
};

export const workloads: readonly Workload[] = [
  startUp,
  small,
  latency,
  large,
  repeated,
  conversations,
  huge(200_000),
  batch,
  legal,
  workers,
  viewer,
  inputs,
  installed,
];
