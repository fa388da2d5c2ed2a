export * from "../speech/high-pass.ts";
