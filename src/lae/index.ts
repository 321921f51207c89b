export { InvalidInput } from "../core/errors.ts";
