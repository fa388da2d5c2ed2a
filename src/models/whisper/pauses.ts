export * from "../speech/pauses.ts";
