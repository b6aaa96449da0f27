import type { ConversationRef, LogEvent, Store } from "@windrow/agent-runtime";
import {
  checkPool,
  schemaOf,
  SERIALIZATION_FAILURE,
  sqlStateOf,
  UNDEFINED_TABLE,
} from "./database.js";
import type { Pool, PostgresOptions } from "./database.js";
import { PostgresStoreError } from "./errors.js";

const LARGEST_INTEGER = 2 ** 31 - 1;
const SERIALIZATION_TRIES = 10;
const OWN = "tenant_id = $1 AND conversation_id = $2";

interface EventRow {
  position: number;
  event: string;
}

/** Keeps conversations in the tables that `migrate` makes. Every operation is one statement. */
export function postgresStore(pool: Pool, options: PostgresOptions = {}): Store {
  checkPool(pool);
  const schema = schemaOf(options);
  const [conversations, events] = [`"${schema}".conversations`, `"${schema}".events`];

  async function query<Row>(text: string, values: unknown[]): Promise<Row[]> {
    for (let tries = 1; ; tries++) {
      try {
        return (await pool.query(text, values)).rows as Row[];
      } catch (cause) {
        const state = sqlStateOf(cause);
        // Where the database's default is stricter than READ COMMITTED, a race ends this way.
        if (state === SERIALIZATION_FAILURE && tries < SERIALIZATION_TRIES) continue;
        if (state !== UNDEFINED_TABLE) throw cause;
        const message = `Schema ${schema} has no tables for conversations. Call migrate first.`;
        throw new PostgresStoreError("not_migrated", message, { cause });
      }
    }
  }

  // The conversation's row is what writers and a delete queue on. It also rules out a gap.
  const create = `INSERT INTO ${conversations} (tenant_id, conversation_id, length, checkpoint)
    VALUES ($1, $2, 1, 0) ON CONFLICT DO NOTHING`;
  const extend = (isCheckpoint: boolean): string => `UPDATE ${conversations}
    SET length = length + 1, updated_at = now()${isCheckpoint ? ", checkpoint = length" : ""}
    WHERE ${OWN} AND length = $3`;
  const select = `SELECT position, event FROM ${events} WHERE ${OWN}`;

  return {
    async append(ref, position, event) {
      const rows = await query(
        `WITH head AS (${position === 0 ? create : extend(event.type === "checkpoint")} RETURNING 1)
        INSERT INTO ${events} (tenant_id, conversation_id, position, event)
        SELECT $1, $2, $3::integer, $4 FROM head RETURNING position`,
        [...keyOf(ref), position, JSON.stringify(event)],
      );
      return rows.length === 1;
    },

    async read(ref, { from = 0, to = Infinity } = {}) {
      const range = [from, to].map((position) => Math.min(position, LARGEST_INTEGER));
      const rows = await query<EventRow>(
        `${select} AND position >= $3 AND position < $4 ORDER BY position`,
        [...keyOf(ref), ...range],
      );
      return eventsOf(ref, rows, from);
    },

    async readLatest(ref) {
      const rows = await query<EventRow & { checkpoint: number }>(
        `SELECT checkpoint, position, event FROM ${conversations}, LATERAL (
          ${select} AND position >= checkpoint ORDER BY position
        ) AS latest WHERE ${OWN} ORDER BY position`,
        keyOf(ref),
      );
      const from = Number(rows[0]?.checkpoint ?? 0);
      return { from, events: eventsOf(ref, rows, from) };
    },

    async list(tenantId) {
      const rows = await query<{ conversation_id: string }>(
        `SELECT conversation_id FROM ${conversations} WHERE tenant_id = $1 ORDER BY conversation_id`,
        [checkedId(tenantId, "tenantId")],
      );
      return rows.map((row) => row.conversation_id);
    },

    async delete(ref) {
      await query(`DELETE FROM ${conversations} WHERE ${OWN}`, keyOf(ref));
    },
  };
}

function keyOf({ tenantId, conversationId }: ConversationRef): string[] {
  return [checkedId(tenantId, "tenantId"), checkedId(conversationId, "conversationId")];
}

/** Half a surrogate pair would be sent as U+FFFD, and so name another tenant. */
function checkedId(id: string, name: string): string {
  if (typeof id === "string" && id.isWellFormed() && !id.includes("\0")) return id;
  throw new PostgresStoreError("invalid_input", `${name} must be text, with no NUL.`);
}

/** A row that was edited or removed by hand must not pass for another history. */
function eventsOf(ref: ConversationRef, rows: EventRow[], from: number): LogEvent[] {
  return rows.map(({ position, event }, index) => {
    const damaged = (fault: string, cause?: unknown): PostgresStoreError => {
      const place = `Event ${from + index} of conversation ${JSON.stringify(ref.conversationId)}`;
      return new PostgresStoreError("damaged_log", `${place} ${fault}.`, { cause });
    };
    if (Number(position) !== from + index) throw damaged("is missing");
    try {
      return JSON.parse(event) as LogEvent;
    } catch (cause) {
      throw damaged("is not JSON", cause);
    }
  });
}
