export { repositoryOf } from "./pipeline.ts";
