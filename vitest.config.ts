import { defineConfig } from "vitest/config";

const slow = { testTimeout: 120_000, hookTimeout: 120_000 };

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          ...slow,
          name: "default",
          include: ["src/**/*.test.ts", "test/*.test.ts"],
        },
      },
      { test: { ...slow, name: "conformance", include: ["test/conformance/*.test.ts"] } },
      { test: { ...slow, name: "services", include: ["test/services/*.test.ts"], fileParallelism: false } },
    ],
  },
});
