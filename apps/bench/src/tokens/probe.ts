// One measurement of one library, in a process of its own. Prints a list of numbers as JSON.
import * as corpus from "../../../../packages/tokens/scripts/corpus.js";
import { tokenizerFile, type Family } from "../../../../packages/tokens/scripts/vocabularies.js";
import { dataFolder } from "../report.js";
import { cpuMs, DECODERS, EXACT, OPEN, timed } from "./counters.js";
import type { Library, OpenLibrary, Vocabulary } from "./counters.js";

const [library, vocabulary, probe, subject = ""] = process.argv.slice(2) as [
  string,
  string,
  string,
  string?,
];

function load(): Promise<(text: string) => number> {
  if (vocabulary === "o200k" || vocabulary === "cl100k")
    return EXACT[library as Library](vocabulary);
  return OPEN[library as OpenLibrary](tokenizerFile(vocabulary as Family));
}

function readTexts(name: string): string[] {
  if (name === "some transcripts") return readTexts("transcripts").filter((_, at) => at % 8 === 0);
  if (name === "transcripts") {
    return corpus.transcriptFiles(dataFolder("")).flatMap(corpus.transcriptStrings);
  }
  const files = name === "code" ? corpus.codeFiles() : corpus.textFiles(dataFolder(""));
  return files.map(({ text }) => text);
}

/** Resident megabytes, and those that JavaScript holds, once the garbage is gone. */
async function megabytes(): Promise<[number, number]> {
  for (let round = 0; round < 3; round++) {
    globalThis.gc?.();
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  const { rss, heapUsed, external } = process.memoryUsage();
  return [rss / 1e6, (heapUsed + external) / 1e6];
}

const PROBES: Record<string, () => Promise<number[]>> = {
  /** Megabytes, tokens, and the milliseconds of the first pass and of the best later one. */
  async speed() {
    const texts = readTexts(subject);
    const count = await load();
    await megabytes();
    let tokens = 0;
    const pass = (): void => void (tokens = texts.reduce((sum, text) => sum + count(text), 0));
    const first = timed(pass);
    const again = Math.min(...Array.from({ length: first > 500 ? 1 : 3 }, () => timed(pass)));
    return [Buffer.byteLength(texts.join("")) / 1e6, tokens, first, again];
  },

  /** As `speed` begins, then the milliseconds of loading, and the megabytes that were added. */
  async whole() {
    const texts = readTexts(subject);
    const [resident, held] = await megabytes();
    const start = cpuMs();
    const count = await load();
    const loading = cpuMs() - start;
    await megabytes();
    let tokens = 0;
    const first = timed(() => void (tokens = texts.reduce((sum, text) => sum + count(text), 0)));
    const after = await megabytes();
    const peak = process.resourceUsage().maxRSS * 1.024e-3;
    // Used once more, so that the library was not collected above.
    count("");
    const size = Buffer.byteLength(texts.join("")) / 1e6;
    return [size, tokens, first, loading, after[0] - resident, after[1] - held, peak - resident];
  },

  /** Megabytes of text, and the milliseconds of decoding each string's tokens once. */
  async decode() {
    const texts = readTexts(subject);
    // A copy of its own, so that the library that is measured starts cold.
    const url = `${import.meta.resolve(`@windrow/tokens/${vocabulary}`)}?own`;
    const { encode } = (await import(url)) as { encode: (text: string) => number[] };
    const lists = texts.map(encode);
    const decode = await DECODERS[library as Library]!(vocabulary as Vocabulary);
    await megabytes();
    let bytes = 0;
    // Reading the result makes V8 join a string that was built from parts, as any use would.
    const time = timed(() => lists.forEach((list) => (bytes += Buffer.byteLength(decode(list)))));
    return [bytes / 1e6, time];
  },

  /** Milliseconds from the import to the first count: by the clock, and of processor time. */
  async start() {
    const [clock, cpu] = [performance.now(), cpuMs()];
    (await load())("Hello, world.");
    return [performance.now() - clock, cpuMs() - cpu];
  },

  /** What loading the library and counting the text corpus adds. */
  async memory() {
    const texts = readTexts("text");
    const [resident, held] = await megabytes();
    const count = await load();
    for (const text of texts) count(text);
    const after = await megabytes();
    // Used once more, so that neither the library nor the texts were collected above.
    count(texts[0] ?? "");
    return [after[0] - resident, after[1] - held];
  },

  /** How many resident megabytes come between the first tenth of a gigabyte and its end. */
  async soak() {
    const texts = readTexts("text").map((text) => Buffer.from(text));
    const pick = corpus.seededPicker("soak");
    // Letters are changed at random as it goes, so that new pieces never stop coming.
    const feed = (count: (text: string) => number, total: number): void => {
      for (let done = 0; done < total;) {
        const bytes = texts[pick(texts.length)]!;
        for (let at = pick(200); at < bytes.length; at += 1 + pick(2000)) {
          if (bytes[at]! > 96 && bytes[at]! < 123) bytes[at] = 97 + pick(26);
        }
        count(bytes.toString());
        done += bytes.length;
      }
    };
    const count = await load();
    feed(count, 1e8);
    const [early] = await megabytes();
    feed(count, 9e8);
    const [late] = await megabytes();
    feed(count, 1);
    return [late - early];
  },

  /** The best milliseconds for `subject` repeated 100,000 times, and a million times. */
  async repeats() {
    const count = await load();
    const texts = [1e5, 1e6].map((times) => Buffer.from(subject.repeat(times)).toString());
    const rounds: number[][] = [];
    for (const until = cpuMs() + 1000; cpuMs() < until;) {
      // A new length each time, so that no cache has the whole text.
      const skip = rounds.length * subject.length;
      rounds.push(texts.map((text) => timed(() => count(text.slice(skip)))));
    }
    return texts.map((_, index) => Math.min(...rounds.map((round) => round[index]!)));
  },
};

console.log(JSON.stringify(await PROBES[probe]?.()));
