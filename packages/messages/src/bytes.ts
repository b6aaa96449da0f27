// Some SDKs take media as bytes. A Message is plain JSON, so it holds base64 and notes the form.

export type ByteForm = "ArrayBuffer" | "Uint8Array" | "Buffer";

export function isBytes(value: unknown): value is ArrayBuffer | Uint8Array {
  return value instanceof ArrayBuffer || value instanceof Uint8Array;
}

/** The same bytes are read again before every step. */
const encoded = new WeakMap<object, string>();

export function readBytes(source: ArrayBuffer | Uint8Array): { data: string; form: ByteForm } {
  let data = encoded.get(source);
  if (data === undefined) {
    const bytes = source instanceof Uint8Array ? source : new Uint8Array(source);
    let binary = "";
    for (let start = 0; start < bytes.length; start += 8192) {
      const chunk = bytes.subarray(start, start + 8192);
      binary += Reflect.apply(String.fromCharCode, null, chunk) as string;
    }
    encoded.set(source, (data = btoa(binary)));
  }
  if (source instanceof ArrayBuffer) return { data, form: "ArrayBuffer" };
  return { data, form: "readUInt8" in source ? "Buffer" : "Uint8Array" };
}

/** Without a form, the data came as text and goes back as text. */
export function writeBytes(data: string, form: ByteForm | undefined): unknown {
  if (form === undefined) return data;
  if (form === "Buffer" && "Buffer" in globalThis) return globalThis.Buffer.from(data, "base64");
  const binary = atob(data);
  const bytes = new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
  return form === "ArrayBuffer" ? bytes.buffer : bytes;
}
