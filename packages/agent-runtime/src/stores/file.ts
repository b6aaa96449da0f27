import { createHash, randomBytes } from "node:crypto";
import { constants } from "node:fs";
import { mkdir, open, readdir, rm, type FileHandle } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { AgentError, messageOf } from "../errors.js";
import { inOrder } from "../in-order.js";
import {
  emptyIndex,
  endsInNewline,
  FILE_VERSION,
  readEvents,
  salvageOwner,
  scan,
} from "./log-file.js";
import type { Index, Line } from "./log-file.js";
import type { ConversationRef, Store } from "./store.js";

const REMEMBERED_FILES = 1000;
const { O_APPEND, O_CREAT, O_RDONLY, O_RDWR } = constants;

export interface FileStoreOptions {
  /** Whether an append waits for the disk. Without that, it survives a kill but not a power cut. Default: true. */
  sync?: boolean | undefined;
}

export interface FileStore extends Store {
  /** Every tenant that has a conversation, for copying the whole store. */
  tenants(): Promise<string[]>;
  /** The file that holds, or would hold, a conversation. */
  pathOf(ref: ConversationRef): string;
}

/** Keeps each conversation in a JSON Lines file under `folder`. Several processes may share it. */
export function fileStore(folder: string, { sync = true }: FileStoreOptions = {}): FileStore {
  const root = resolve(folder);
  const pathOf = ({ tenantId, conversationId }: ConversationRef): string =>
    join(root, nameFor(tenantId), `${nameFor(conversationId)}.jsonl`);
  const indexes = new Map<string, { identity: string; index: Index }>();
  const queue = inOrder();

  /** Runs one operation on a file at a time, since they share its index. */
  function inTurn<T>(path: string, work: () => Promise<T>): Promise<T> {
    return queue(path, () =>
      explained(path, work()).catch((error: unknown) => {
        indexes.delete(path);
        throw error;
      }),
    );
  }

  /** Gives `use` the open file and an index of all of it. Resolves to undefined if there is no file. */
  async function withFile<T>(
    path: string,
    flags: number,
    use: (file: FileHandle, index: Index, size: number) => Promise<T>,
  ): Promise<T | undefined> {
    const file = await open(path, flags, 0o600).catch(ifMissing);
    if (!file) return undefined;
    try {
      const { ino, birthtimeMs, size } = await file.stat();
      const identity = `${ino} ${birthtimeMs}`;
      const known = indexes.get(path);
      const isSame = known?.identity === identity && known.index.scanned <= size;
      const index = isSame ? known.index : emptyIndex();
      indexes.delete(path);
      indexes.set(path, { identity, index });
      if (indexes.size > REMEMBERED_FILES) indexes.delete(indexes.keys().next().value!);
      for await (const line of scan(file, path, index, size)) void line;
      return await use(file, index, size);
    } finally {
      await file.close();
    }
  }

  async function write(path: string, line: Line): Promise<boolean> {
    const isFirst = line.position === 0;
    if (isFirst) await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    const flags = O_RDWR | O_APPEND | (isFirst ? O_CREAT : 0);
    const won = await withFile(path, flags, async (file, index, size) => {
      let winner: string | undefined;
      // Only a writer that is killed just before us, in mid-line, makes this go round again.
      while (index.spans.length === line.position) {
        const fresh = size === 0 || (await endsInNewline(file, size));
        await writeOnce(file, Buffer.from(`${fresh ? "" : "\n"}${JSON.stringify(line)}\n`));
        if (sync) await file.datasync();
        const before = size;
        ({ size } = await file.stat());
        if (size <= before) throw new Error("The file does not keep what is written to it");
        for await (const { writer } of scan(file, path, index, size)) winner ??= writer;
      }
      return winner === line.writer;
    });
    if (won && isFirst && sync) await Promise.all([dirname(path), root].map(syncFolder));
    return won ?? false;
  }

  async function* ownersIn(tenantFolder: string): AsyncGenerator<ConversationRef> {
    for (const name of await namesIn(tenantFolder)) {
      const path = join(tenantFolder, name);
      const ref = name.endsWith(".jsonl") && (await explained(path, ownerIn(path)));
      if (ref && pathOf(ref) === path) yield ref;
    }
  }

  return {
    pathOf,
    append(ref, position, event) {
      const [path, writer] = [pathOf(ref), randomBytes(6).toString("base64url")];
      const { tenantId, conversationId } = ref;
      const owner = position === 0 && { tenantId, conversationId };
      return inTurn(path, () =>
        write(path, { v: FILE_VERSION, position, writer, ...owner, event }),
      );
    },
    async read(ref, { from = 0, to } = {}) {
      const path = pathOf(ref);
      const events = await inTurn(path, () =>
        withFile(path, O_RDONLY, (file, index) => readEvents(file, path, index, from, to)),
      );
      return events ?? [];
    },
    async readLatest(ref) {
      const path = pathOf(ref);
      const latest = await inTurn(path, () =>
        withFile(path, O_RDONLY, async (file, index) => ({
          from: index.checkpoint,
          events: await readEvents(file, path, index, index.checkpoint),
        })),
      );
      return latest ?? { from: 0, events: [] };
    },
    async list(tenantId) {
      const ids: string[] = [];
      for await (const ref of ownersIn(join(root, nameFor(tenantId)))) ids.push(ref.conversationId);
      return ids;
    },
    async tenants() {
      const tenants: string[] = [];
      for (const name of await namesIn(root)) {
        const first = await ownersIn(join(root, name)).next();
        if (!first.done) tenants.push(first.value.tenantId);
      }
      return tenants;
    },
    delete(ref) {
      const path = pathOf(ref);
      return inTurn(path, async () => {
        indexes.delete(path);
        await rm(path, { force: true });
      });
    },
  };
}

/** The start is for people. The hash alone tells ids apart, in any letter case and at any length. */
function nameFor(id: string): string {
  const hash = createHash("sha256").update(id).digest("hex").slice(0, 32);
  return `${id.slice(0, 40).replace(/[^a-z\d]+/gi, "_")}-${hash}`;
}

/** A line goes in one write, which no other writer's can split. */
async function writeOnce(file: FileHandle, bytes: Buffer): Promise<void> {
  const { bytesWritten } = await file.write(bytes);
  // A disk that fills up takes what it can, and reports no error.
  if (bytesWritten < bytes.length)
    throw Object.assign(new Error("Short write"), { code: "ENOSPC" });
}

/** Whose conversation a file holds. One that is damaged is still listed, if its ids can be read. */
async function ownerIn(path: string): Promise<ConversationRef | undefined> {
  const file = await open(path).catch(ifMissing);
  if (!file) return undefined;
  try {
    for await (const line of scan(file, path, emptyIndex(), (await file.stat()).size)) {
      return { tenantId: line.tenantId ?? "", conversationId: line.conversationId ?? "" };
    }
    return undefined;
  } catch (error) {
    if (!AgentError.isInstance(error)) throw error;
    return await salvageOwner(file);
  } finally {
    await file.close();
  }
}

async function namesIn(folder: string): Promise<string[]> {
  const names = await explained(folder, readdir(folder).catch(ifMissing));
  const isOurs = (name: string): boolean => /-[\da-f]{32}(\.jsonl)?$/.test(name);
  return (names ?? []).filter(isOurs);
}

async function syncFolder(path: string): Promise<void> {
  if (process.platform === "win32") return;
  const folder = await open(path);
  await folder.sync().finally(() => folder.close());
}

function ifMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code !== "ENOENT") throw error;
}

function explained<T>(path: string, work: Promise<T>): Promise<T> {
  return work.catch((cause: NodeJS.ErrnoException) => {
    if (AgentError.isInstance(cause)) throw cause;
    if (["ENOSPC", "EDQUOT", "EFBIG"].includes(cause.code ?? "")) {
      const advice = "What was stored before is intact: free some space, then resume.";
      throw new AgentError("disk_full", `The disk has no room for ${path}. ${advice}`, { cause });
    }
    throw new AgentError("store_failed", `Cannot use ${path}: ${messageOf(cause)}`, { cause });
  });
}
