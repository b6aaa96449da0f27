import { appendFileSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { memoryStore } from "../index.js";
import { fileStore } from "../node.js";
import { local, tempFolder } from "../test-support/helpers.js";
import { storeContract } from "../testing.js";

/** Each call goes to one of three stores that share nothing but the folder, as processes would. */
function sharedFolder() {
  const folder = tempFolder();
  const stores = [1, 2, 3].map(() => fileStore(folder, { sync: false }));
  let turn = 0;
  return new Proxy({}, { get: (_, method) => stores[turn++ % 3][method] });
}

describe.each([
  ["memory", memoryStore],
  ["file", () => fileStore(tempFolder())],
  ["file, from three sides", sharedFolder],
])("%s", (_, makeStore) => {
  for (const { name, run } of storeContract) test(name, () => run(makeStore()));
});

test.each([
  [
    "ignores the position",
    (store) => ({
      append: async (ref, _, event) => store.append(ref, (await store.read(ref)).length, event),
    }),
  ],
  [
    "ignores the tenant",
    (store) => ({
      append: (ref, ...rest) =>
        store.append({ ...ref, tenantId: ref.tenantId.slice(0, 36) }, ...rest),
    }),
  ],
  [
    "reorders keys",
    (store) => ({
      append: (ref, at, event) =>
        store.append(ref, at, Object.fromEntries(Object.entries(event).sort())),
    }),
  ],
  [
    "ignores checkpoints",
    (store) => ({ readLatest: async (ref) => ({ from: 0, events: await store.read(ref) }) }),
  ],
])("the contract fails a store that %s", async (_, fault) => {
  const store = memoryStore();
  const runs = storeContract.map(({ run }) => run({ ...store, ...fault(store) }));
  await expect(Promise.all(runs)).rejects.toThrow(/expected/);
});

describe("the file store", () => {
  const ref = local("c");
  const event = (n) => ({ v: 1, at: n, type: "compact", instructions: `é${n}` });
  async function filled() {
    const folder = tempFolder();
    const store = fileStore(folder, { sync: false });
    for (const n of [0, 1, 2]) await store.append(ref, n, event(n));
    const path = store.pathOf(ref);
    return {
      folder,
      path,
      text: readFileSync(path, "utf8"),
      open: () => fileStore(folder, { sync: false }),
    };
  }

  test("an id is never a path, and only the owner can read the file", async () => {
    const outer = tempFolder();
    const store = fileStore(join(outer, "store"));
    const odd = { tenantId: "..", conversationId: "../../out" };
    await store.append(odd, 0, event(0));
    expect(readdirSync(outer)).toEqual(["store"]);
    expect(readdirSync(join(outer, "store"), { recursive: true })).toHaveLength(2);
    expect(statSync(store.pathOf(odd)).mode & 0o077).toBe(0);
    writeFileSync(join(outer, "store", ".DS_Store"), "");
    expect(await store.tenants()).toEqual([".."]);
  });

  test("a file that is cut at any byte opens with its whole events, and takes more", async () => {
    const { path, text, open } = await filled();
    const bytes = Buffer.from(text);
    for (let length = 0; length <= bytes.length; length++) {
      writeFileSync(path, bytes.subarray(0, length));
      const whole = bytes.toString("utf8", 0, length + 1).split("\n").length - 1;
      const before = [0, 1, 2].slice(0, whole).map(event);
      const store = open();
      expect(await store.read(ref)).toEqual(before);
      expect(await store.append(ref, whole, event(9))).toBe(true);
      expect(await open().read(ref)).toEqual([...before, event(9)]);
    }
  });

  test.each([
    ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
    ["a BOM", (text) => `\ufeff${text}`],
    ["blank lines", (text) => `\n${text.replaceAll("\n", "\n \n")}`],
  ])("a file saved with %s is read the same", async (_, resave) => {
    const { path, text, open } = await filled();
    writeFileSync(path, resave(text));
    expect(await open().append(ref, 3, event(3))).toBe(true);
    expect(await open().read(ref, { from: 1 })).toEqual([1, 2, 3].map(event));
    expect(await open().list("local")).toEqual(["c"]);
  });

  test("a damaged line is named, and the file is left alone", async () => {
    const { path, text, open } = await filled();
    const damaged = text.replace('"position":1', '"position:1');
    writeFileSync(path, damaged);
    const error = { code: "damaged_log", message: expect.stringContaining(`${path}:2:`) };
    await expect(open().read(ref)).rejects.toMatchObject(error);
    await expect(open().append(ref, 1, event(1))).rejects.toMatchObject(error);
    expect(readFileSync(path, "utf8")).toBe(damaged);
  });

  test("a file in another encoding is refused, not taken for empty", async () => {
    const { path, text, open } = await filled();
    writeFileSync(path, `\ufeff${text}`, "utf16le");
    await expect(open().read(ref)).rejects.toMatchObject({
      code: "damaged_log",
      message: expect.stringContaining("UTF-8"),
    });
  });

  test("a file whose lines end in CR is refused, not taken for empty", async () => {
    const { path, text, open } = await filled();
    writeFileSync(path, text.replaceAll("\n", "\r"));
    await expect(open().read(ref)).rejects.toThrow(/end in CR/);
  });

  test("a line from a newer release is refused", async () => {
    const { path, open } = await filled();
    appendFileSync(path, '{"v":2}\n');
    await expect(open().read(ref)).rejects.toMatchObject({ code: "newer_log" });
  });

  test("a folder that cannot be used is a clear error", async () => {
    const { path } = await filled();
    await expect(fileStore(path).append(ref, 0, event(0))).rejects.toMatchObject({
      code: "store_failed",
    });
  });
});
