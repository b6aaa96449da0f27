// Learns `reported = ratio × counted + overhead`. Too low a prediction overflows the window and too
// high a one only compacts early, so a rise is believed at once and a fall must prove itself.

/** One request: its size by the base counter, and the input tokens that the provider reported. */
export interface MeterReport {
  counted: number;
  reported: number;
}

export interface Calibration {
  ratio: number;
  overhead: number;
  /** Reports that were believed, oldest first, at most one of each size. */
  reports: MeterReport[];
  /** The unbroken run of reports, up to now, that were too low to believe. */
  doubted: MeterReport[];
}

/** No vocabulary halves a count. A report that low has left out cached tokens, or a cut prompt. */
const MIN_RATIO = 0.5;
/** A provider's hidden prompt can dwarf a request under this size. */
const SMALL_REQUEST = 1000;
/** A report further than this from its prediction is a surprise. */
const TOLERANCE = 0.15;
/** Sizes must differ by this share before they can tell the ratio from the overhead. */
const MIN_SPREAD = 0.1;
const REPORTS_TO_CONFIRM = 3;
const MAX_REPORTS = 16;

export function learn(known: Calibration, report: MeterReport): Calibration {
  const { counted, reported } = report;
  const expected = known.ratio * counted + known.overhead;
  if (reported < Math.min(expected, MIN_RATIO * counted)) return { ...known, doubted: [] };

  const last = known.reports.at(-1);
  if (last && Math.abs(reported - expected) > TOLERANCE * expected) {
    if (revealsOverhead(known.reports, last, report)) return fit(known, [last, report], reported);
  }
  if (reported > (1 + TOLERANCE) * expected) return fit(known, [report], reported);
  if (reported < (1 - TOLERANCE) * expected) return doubt(known, report);
  if (reported < expected && last && stalls(last, report)) return doubt(known, report);

  const others = known.reports.filter((other) => sizeClass(other) !== sizeClass(report));
  const reports = [...others, report].slice(-MAX_REPORTS);
  const firstSlope = slopeOf(known.reports) === undefined && slopeOf(reports) !== undefined;
  // A small fall is followed half way, so the prediction rides on the upper side of the noise.
  const level = firstSlope ? reported : Math.max(reported, (reported + expected) / 2);
  return fit(known, reports, level);
}

/** Whether a surprise only shows that the last report was split wrongly into ratio and overhead. */
function revealsOverhead(reports: MeterReport[], last: MeterReport, next: MeterReport): boolean {
  if (next.counted > last.counted && slopeOf(reports) !== undefined) return false;
  const slope = slopeOf([last, next]);
  if (slope === undefined || slope < 0.7) return false;
  return slope * next.counted <= (1 + TOLERANCE) * next.reported;
}

/** The request grew and the report did not follow, as when a server silently cuts the prompt. */
function stalls(earlier: MeterReport, later: MeterReport): boolean {
  const growth = later.counted - earlier.counted;
  return growth > 0 && later.reported - earlier.reported < MIN_RATIO * growth;
}

function doubt(known: Calibration, report: MeterReport): Calibration {
  const previous = known.doubted.at(-1);
  const doubted = previous && stalls(previous, report) ? [report] : [...known.doubted, report];
  if (doubted.length < REPORTS_TO_CONFIRM) return { ...known, doubted };
  // Reports that leave out a cached prefix are low, but still grow at the true ratio.
  const slope = Math.min(known.ratio, slopeOf(doubted, 0) ?? 0);
  const level = Math.max(report.reported, slope * report.counted);
  return fit(known, doubted, level);
}

/** The line that predicts `level` for the newest of `reports`. */
function fit(known: Calibration, reports: MeterReport[], level: number): Calibration {
  const { counted } = reports.at(-1)!;
  let slope = slopeOf(reports);
  if (slope === undefined || slope < MIN_RATIO) {
    slope = Math.max(MIN_RATIO, (level - known.overhead) / counted);
    // The less text there was, the less of a rise is put down to it: a ratio of 4 takes 400 tokens.
    const plausible = Math.max(1.5 * known.ratio, counted / 100);
    if (counted < SMALL_REQUEST) slope = Math.min(slope, plausible);
  } else if (reports.every((report) => Math.abs(report.counted - counted) < SMALL_REQUEST)) {
    // A few short messages may be unlike the rest, so they cannot show that all text is cheap.
    slope = Math.max(slope, Math.min(1, known.ratio));
  }
  const ratio = Math.min(slope, level / counted);
  return { ratio, overhead: Math.max(0, level - ratio * counted), reports, doubted: [] };
}

/** The least-squares slope, if the sizes are far enough apart to give one. */
function slopeOf(reports: MeterReport[], minSpread = MIN_SPREAD): number | undefined {
  const sizes = reports.map(({ counted }) => counted);
  if (!(Math.min(...sizes) < (1 - minSpread) * Math.max(0, ...sizes))) return undefined;
  const mean = sizes.reduce((sum, size) => sum + size) / sizes.length;
  let covariance = 0;
  let variance = 0;
  for (const { counted, reported } of reports) {
    covariance += (counted - mean) * reported;
    variance += (counted - mean) ** 2;
  }
  return covariance / variance;
}

/** Four classes to each doubling, so that many like requests do not crowd out the unlike ones. */
function sizeClass({ counted }: MeterReport): number {
  return Math.floor(4 * Math.log2(counted));
}
