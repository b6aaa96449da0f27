/** The kinds by which a recap and a receipt count what was kept and what was left out. */
export const LEDGER_KINDS = [
  "requests",
  "todos",
  "skills",
  "changed",
  "actions",
  "errors",
  "read",
  "lookups",
  "commands",
  "notices",
  "remarks",
] as const;

export type LedgerKind = (typeof LEDGER_KINDS)[number];

export type Counts = Partial<Record<LedgerKind, number>>;
