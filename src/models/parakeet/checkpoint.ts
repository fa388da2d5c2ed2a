import type { HubCheckpoint } from "../speech/checkpoint.ts";

export const PARAKEET_CHECKPOINT: HubCheckpoint = {
  repo: "nvidia/parakeet-tdt-0.6b-v3",
  revision: "541d1f99c6b0c3cd0b11a95167540bb8edefd82b",
  megabytes: 2510,
  digests: {
    config: "e747b85e1bdfd300c8b8ac63bac8dd5221f8fe9bc275b48d06c735fcd6971b6e",
    generation: "b141de6ec6d7f982ece13f98f604e3fe1807ea9c0e839185d0ab7064604209d0",
    tokenizer: "bd321b096832a3f270bd3b2a88823957920f1a5c5ada71114a26ea729d0cbe91",
    weights: "3a2026366188c8c68598edbbff92f8d11590a08e0ae2e6775544e7b07d6a5e11",
  },
};
