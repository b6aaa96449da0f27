import { unzlibSync } from "fflate/browser";

/** `%PDF-` in base64. */
const PDF_START = "JVBERi";
/** Limits on unpacking, far above what the page objects of a real file take. */
const MOST_STREAM_BYTES = 2 ** 20;
const MOST_STREAMS = 500;
/** Unpacking takes time by its output, which can be a thousand times its input. */
const MOST_PACKED_BYTES = 2 ** 20;
const MOST_REMEMBERED = 256;

const PAGE = /\/Type\s{0,8}\/Page(?![a-zA-Z])/g;
const OBJECT_STREAM = /\/Type\s{0,8}\/ObjStm\b/g;

/** The same file is counted before every step. Its key is a sample, so that the file is not kept. */
const remembered = new Map<string, number>();

function sampleOf(data: string): string {
  const step = Math.ceil(data.length / 512);
  const codes = [];
  for (let at = 0; at < data.length; at += step) codes.push(data.charCodeAt(at));
  return `${data.length} ${String.fromCharCode(...codes)}`;
}

const pagesIn = (text: string): number => text.match(PAGE)?.length ?? 0;

/** Since PDF 1.5, most writers pack the page objects into compressed streams. */
function packedPages(file: string): number {
  const out = new Uint8Array(MOST_STREAM_BYTES);
  const decoder = new TextDecoder();
  let [pages, end, streams, packed] = [0, 0, 0, 0];
  for (const { index } of file.matchAll(OBJECT_STREAM)) {
    if (index < end) continue;
    const keyword = file.indexOf("stream", index);
    const start = file.indexOf("\n", keyword) + 1;
    end = file.indexOf("endstream", start);
    packed += end - start;
    if (keyword === -1 || end === -1 || ++streams > MOST_STREAMS || packed > MOST_PACKED_BYTES)
      break;
    try {
      const bytes = Uint8Array.from(file.slice(start, end), (byte) => byte.charCodeAt(0));
      pages += pagesIn(decoder.decode(unzlibSync(bytes, { out })));
    } catch {
      // It is encrypted, or packed in another way.
    }
  }
  return pages;
}

/** The number of pages in base64 `data`. It is 0 for any other file, and where they cannot be found. */
export function pdfPages(data: string): number {
  if (!data.startsWith(PDF_START)) return 0;
  const key = sampleOf(data);
  let pages = remembered.get(key);
  if (pages === undefined) {
    try {
      const file = atob(data);
      pages = pagesIn(file) + packedPages(file);
    } catch {
      pages = 0;
    }
    if (remembered.size >= MOST_REMEMBERED) remembered.clear();
    remembered.set(key, pages);
  }
  return pages;
}
