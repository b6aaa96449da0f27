export type { MeterReport } from "./calibration.js";
export { estimateTokens, TOKEN_CORRECTION, type Counter } from "./counter.js";
export { TokensError } from "./errors.js";
export { quickCount, safeCount } from "./estimate/estimate.js";
export { imageTokens, type ImageFamily, type ImageSize } from "./images.js";
export { createMeter, type Meter, type MeterOptions, type MeterState } from "./meter.js";
export { truncate, type TruncateOptions } from "./truncate.js";
