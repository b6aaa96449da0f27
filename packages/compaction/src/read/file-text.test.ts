// What the recap shows of a file, against a simulated file that the calls really read and change.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { compact } from "../index.js";
import { assistant, count, factsIn, recapOf, step, times, user } from "../test-support/build.js";

const textIn = (result) =>
  (factsIn(result).files[0]?.lines ?? []).map(({ text }) => text).join("\n");

test("each run of lines is in the file as it now is, after any reads, edits and compactions", async () => {
  const move = fc.record({
    kind: fc.constantFrom("read", "read numbered", "edit", "edit", "compact"),
    start: fc.nat(40),
    length: fc.integer({ min: 1, max: 6 }),
    shapes: fc.array(fc.nat(5), { minLength: 1, maxLength: 3 }),
  });
  let runs = 0;
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.nat(5), { minLength: 8, maxLength: 24 }),
      fc.array(move, { minLength: 3, maxLength: 14 }),
      async (first, moves) => {
        let made = 0;
        const line = (shape) => ["}", "  return null;"][shape] ?? `const value${made++} = next();`;
        let file = first.map(line);
        let messages = [];
        for (const { kind, start, length, shapes } of moves) {
          const from = start % file.length;
          const lines = file.slice(from, from + length);
          if (kind === "compact")
            messages = messages.length > 0 ? [user((await recapOf(messages)).recap)] : [];
          else if (kind === "edit") {
            const [old, fresh] = [lines, shapes.map(line)].map((each) => each.join("\n"));
            const whole = file.join("\n");
            if (whole.indexOf(old) !== whole.lastIndexOf(old)) continue;
            file = file.toSpliced(from, lines.length, ...fresh.split("\n"));
            messages.push(
              ...step("edit", { path: "a.js", old_string: old, new_string: fresh }, "ok"),
            );
          } else if (lines.length > 1) {
            const shown =
              kind === "read"
                ? [
                    ...lines,
                    ...(start % 2 ? ["", "[84 more lines in file. Use offset=9 to go on]"] : []),
                  ]
                : lines.map((each, at) => `${from + at + 1}→${each}`);
            messages.push(
              ...step("read_file", { path: "a.js", offset: from + 1 }, shown.join("\n")),
            );
          }
        }
        const shown = messages.length > 0 ? textIn(await recapOf(messages)) : "";
        for (const run of shown.split("[…]").filter((each) => each.trim())) {
          expect(`\n${file.join("\n")}\n`).toContain(run);
          runs++;
        }
      },
    ),
    { numRuns: 400, endOnFailure: true },
  );
  expect(runs).toBeGreaterThan(400);
});

describe("after a read", () => {
  const source = "timeout_seconds = 30\nretries = 3\nbackoff_seconds = 2";
  const read = step("read_file", { path: "/app/a.py" }, source);
  const change = { path: "/app/a.py", old_string: "= 30", new_string: "= 60" };

  test("a range that is read again adds no gap", async () => {
    const again = step(
      "read_file",
      { path: "/app/a.py", offset: 2 },
      "retries = 3\nbackoff_seconds = 2",
    );
    expect(textIn(await recapOf(read, again))).toBe(source);
  });

  test.each([
    "The file has been updated. A snippet:\n     1→timeout_seconds = 60\n     2→fail('not found')",
    "Edit applied successfully.\n\nLSP errors detected in this file, please fix:\nERROR [1:1] bad",
    "Successfully replaced 1 block(s) in /app/a.py.",
    "File updated successfully at: /app/a.py (no need to read it back)",
    "This file has errors, please fix\n<file_diagnostics>\nERROR [1:1] bad\n</file_diagnostics>",
    "```diff\nIndex: /app/a.py\n-timeout_seconds = 30\n+timeout_seconds = 60\n```",
  ])("an edit that gives %j was made", async (result) =>
    expect(textIn(await recapOf(read, step("edit", change, result)))).toBe(
      source.replace("30", "60"),
    ),
  );

  test("an edit of the file's last characters leaves no old line", async () => {
    const last = { ...change, old_string: "= 2\n", new_string: "= 7\n" };
    expect(textIn(await recapOf(read, step("edit", last, "ok")))).not.toContain("= 2");
  });

  test("an edit that ignores spaces leaves no old line", async () => {
    const loose = { ...change, old_string: "timeout_seconds=30", new_string: "timeout = 1" };
    expect(textIn(await recapOf(read, step("edit", loose, "ok")))).not.toContain("30");
  });

  test.each([
    ["edit", { ...change, dryRun: true }, "ok"],
    ["create_or_update_file", { owner: "o", repo: "r", path: "app/a.py", content: "x" }, "ok"],
  ])("%s %j leaves the file alone", async (...call) =>
    expect(factsIn(await recapOf(read, step(...call))).files).toContainEqual(
      expect.objectContaining({
        path: "/app/a.py",
        status: "read",
        lines: expect.toSatisfy(({ length }) => length === 3),
      }),
    ),
  );

  test.each([
    [
      "edit",
      change,
      "Successfully modified. User modified the `new_string` content to be: = 45",
      "changed",
    ],
    ["editor", { command: "undo_edit", path: "/app/a.py" }, "Undone successfully.", "changed"],
    ["delete_file", { target_file: "/app/a.py" }, "Deleted.", "removed"],
    ["move_file", { source: "/app/a.py", destination: "/app/b.py" }, "ok", "removed"],
    ["remove_lines_from_file", { path: "/app/a.py", line: 2 }, "ok", "read"],
    ["move_file", { source: "/app", destination: "/srv" }, "ok", "read"],
    ["rename_symbol", { relative_path: "a.py", name: "retries", to: "tries" }, "ok", "read"],
    ["edit", change, "[result not recorded]", "read"],
    ["read_file", { path: "/app/a.py" }, "Error: File does not exist.", "read"],
  ])("%s %j makes its text void", async (name, input, result, status) =>
    expect(factsIn(await recapOf(read, step(name, input, result))).files).toContainEqual(
      expect.objectContaining({ path: "/app/a.py", status, lines: [] }),
    ),
  );

  test.each([
    [step("delegate", { goal: "Raise it" }, "I changed the timeout in `a.py`.")],
    [step("edit", change, "Error: the file has been modified since it was read.")],
    [
      [
        assistant("Read."),
        user(
          "<system-reminder>\nNote: /app/a.py was modified, either by the user or by a linter.\n</system-reminder>",
        ),
      ],
    ],
  ])("news that someone else changed it marks its text (%#)", async (news) =>
    expect((await recapOf(read, news)).recap).toContain('a.py" may-have-changed>'),
  );
});

test("a tool's own words are no part of the file, and a table keeps its first column", async () => {
  const framed = "Contents of a.py, from line 1-2 (entire file):\n```\nx = 1\ny = 2\n```";
  expect(textIn(await recapOf(step("read_file", { path: "a.py" }, framed)))).toBe("x = 1\ny = 2");
  const table = "1\ttent\n2\tstove\n3\tlamp";
  expect(textIn(await recapOf(step("read_file", { path: "a.tsv" }, table)))).toBe(table);
});

test("lines that a clip kept from the middle are not shown as neighbours", async () => {
  const source = times(900, (at) => (at % 100 === 50 ? `fail("error ${at}")` : `step(${at})`)).join(
    "\n",
  );
  const clipped = await compact([user("Go."), ...step("read_file", { path: "a.py" }, source)], {
    maxTokens: 1200,
    count,
  });
  const shown = textIn(await recapOf(clipped.messages));
  expect(shown).toContain("error 450");
  for (const run of shown.split("[…]")) expect(`\n${source}\n`).toContain(run);
});
