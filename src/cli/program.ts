import { Command, CommanderError } from "commander";
import { version } from "../core/version.ts";
import { exitCodes, print, printJson } from "./output.ts";
import { runCommand } from "./run-command.ts";

/** A command line that leaves exiting to `start`. Its commands inherit that, so it is made before they are added. */
export function programOf(name: string, description: string, epilogue: string): Command {
  return new Command(name)
    .description(description)
    .version(version)
    .configureOutput({ writeOut: (text) => void print(text) })
    .exitOverride()
    .showHelpAfterError("Add --help to see the usage.")
    .addHelpText("after", `\n${epilogue}`);
}

/** Runs the command that the process's arguments name, and exits. */
export function start(program: Command): void {
  void runCommand(async () => {
    try {
      await program.parseAsync();
    } catch (error) {
      if (!(error instanceof CommanderError)) throw error;
      process.exitCode = error.exitCode === 0 ? exitCodes.passed : exitCodes.invalid;
      const problems = [{ severity: "error", message: error.message.replace(/^error: /, "") }];
      await (error.exitCode !== 0 && process.argv.includes("--json")
        ? printJson({ format: 1, status: "invalid", problems })
        : print(""));
    }
  });
}
