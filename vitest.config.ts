import { readdirSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const slow = { testTimeout: 120_000, hookTimeout: 120_000 };

const listed = (folder: string, recursive: boolean): string[] =>
  readdirSync(folder, { recursive, encoding: "utf8" }).map((name) => `${folder}/${name.replaceAll("\\", "/")}`);

// A worker loads the source once for all its files, and a module that is already loaded cannot be mocked.
const mocking = [...listed("src", true), ...listed("test", false)].filter(
  (file) => file.endsWith(".test.ts") && readFileSync(file, "utf8").includes("vi.mock("),
);

export default defineConfig({
  test: {
    maxWorkers: availableParallelism(),
    projects: [
      {
        test: {
          ...slow,
          name: "default",
          include: ["src/**/*.test.ts", "test/*.test.ts"],
          exclude: mocking,
          isolate: false,
        },
      },
      { test: { ...slow, name: "mocked", include: mocking } },
      { test: { ...slow, name: "conformance", include: ["test/conformance/*.test.ts"] } },
      { test: { ...slow, name: "services", include: ["test/services/*.test.ts"], fileParallelism: false } },
    ],
  },
});
