export { work } from "../../engine/queue/processes.ts";
