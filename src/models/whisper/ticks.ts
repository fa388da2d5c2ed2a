export * from "../speech/ticks.ts";
