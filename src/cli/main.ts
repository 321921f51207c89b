#!/usr/bin/env node
import { bareme } from "./bareme.ts";
import { Output } from "./output.ts";
import { start } from "./start.ts";

const output = new Output(process);
void start(output, (args) => bareme(output, args));
