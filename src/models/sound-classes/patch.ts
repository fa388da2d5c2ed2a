/** YAMNet hears mono sound in patches of 0.975 s. */
export const PATCH = { sampleRate: 16_000, samples: 15_600 };
