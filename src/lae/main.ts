#!/usr/bin/env node
import { Command } from "commander";
import { version } from "../core/version.ts";

new Command("lae-eval").description("Evaluate a model on Les Audits-Affaires.").version(version).parse();
