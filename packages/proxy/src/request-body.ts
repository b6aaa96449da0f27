import { join, type Bytes } from "./bytes.js";

export interface RequestBody {
  /** As the client sent them. */
  bytes: Bytes;
  /** `undefined` where the bytes are damaged, or packed in a way that we cannot unpack. */
  unpacked: Bytes | undefined;
}

/** Reads a request's body, or gives `undefined` as soon as it passes `limit`, packed or unpacked. */
export async function readBody(request: Request, limit: number): Promise<RequestBody | undefined> {
  if (Number(request.headers.get("content-length")) > limit) return undefined;
  const bytes = await readUpTo(request.body, limit);
  if (!bytes) return undefined;

  const encoding = request.headers.get("content-encoding")?.toLowerCase() ?? "identity";
  if (encoding === "identity") return { bytes, unpacked: bytes };
  try {
    const unpacker = new DecompressionStream(encoding as CompressionFormat);
    const unpacked = await readUpTo(new Blob([bytes]).stream().pipeThrough(unpacker), limit);
    return unpacked && { bytes, unpacked };
  } catch {
    return { bytes, unpacked: undefined };
  }
}

async function readUpTo(
  stream: ReadableStream<Uint8Array> | null,
  limit: number,
): Promise<Bytes | undefined> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream ?? []) {
    size += chunk.length;
    if (size > limit) return undefined;
    chunks.push(chunk);
  }
  return join(chunks);
}
