import fc from "fast-check";

// A fixed seed makes a failing property fail again. Set WINDROW_SEED to explore other inputs.
fc.configureGlobal({ seed: Number(process.env.WINDROW_SEED ?? 1) });
