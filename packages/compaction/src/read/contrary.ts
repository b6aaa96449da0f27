// Fields that speak against a result's own "ok", at any depth, in JSON, YAML, XML or a header alike.

/** Between a key and its value: quotes, which may be escaped, and a colon, an equals sign or a tag's end. */
const IS = String.raw`[\\"']{0,4} ?[:=>] ?[\\"']{0,4}`;
const field = (key: string, value: string): string => `(?:${key})${IS}(?:${value})`;

const ONLY_TRIES = "dry.?run|preview|simulated?|validate.?only";
const CONTRARY = [
  field(
    String.raw`\b(?:${ONLY_TRIES}|(?:requires|needs).?(?:confirmation|approval|action))`,
    "true",
  ),
  field(
    String.raw`\b(?:success|ok|executed|applied|sent|saved|committed|confirmed|merged|changed)`,
    "false",
  ),
  field(
    "status|state|conclusion|outcome|result",
    String.raw`fail|error|declin|reject|denied|pending|partial|timed?.?out`,
  ),
  field(
    "errors?|failed|failures?|(?:error|failure).?(?:count|code|message)",
    String.raw`(?!null|none|false|no\b|ok\b)[a-z1-9]|[[{]\s{0,40}[^\]}\s]`,
  ),
];

const REHEARSAL_KEY = new RegExp(`^(?:${ONLY_TRIES})$`, "i");
const ANY_CONTRARY = new RegExp(CONTRARY.join("|"), "i");

export function hasContraryField(text: string): boolean {
  return ANY_CONTRARY.test(text);
}

/** Whether a call with these arguments was only to show what it would do. */
export function isRehearsal(fields: Record<string, unknown>): boolean {
  return Object.entries(fields).some(([key, value]) => value === true && REHEARSAL_KEY.test(key));
}
