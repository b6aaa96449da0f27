// Marks by harness. To add one, add its rows: a test checks each sample.
// A text that no row claims is the user's.

export type Meaning =
  /** The name of a tag whose content the harness wrote. */
  | "tag"
  /** Opens a user-role text that the harness wrote. */
  | "notice"
  /** Opens a skill's text, or is a result that the skill's text will follow. Captures its name or folder. */
  | "skill"
  /** Opens a user-role text that is a result, if a call came just before it. May capture the tool. */
  | "result"
  /** The same, but people write it too. */
  | "result-or-user"
  /** A line or tag that a shell tool puts around what was printed. */
  | "wrapping"
  /** Captures a command's exit code. */
  | "exit"
  /** Says that the call went through, with no exit code. */
  | "finished"
  /** Says that an edit was made, in words that would not show it alone. */
  | "applied"
  /** Says that an edit was made, but not as it was asked for. */
  | "altered"
  /** Says that someone else has changed a file. Captures its path. */
  | "changed outside"
  /** Captures a file's text, where a tool puts words of its own around it. */
  | "framed file"
  /** Stands in a file's text where the tool left some of it out. Takes in a line that it cut in two. */
  | "cut"
  /** Opens a result that lists a folder, from a tool that otherwise shows a file. */
  | "listing"
  /** Says that the call goes on. Captures the job's id. */
  | "running"
  /** Says that the call failed. */
  | "failed"
  /** Stands for a result that was never recorded. */
  | "lost"
  /** In a refusal, comes before words that the user typed. */
  | "feedback"
  /** Opens a result of a call that only spoke to the user, or that the user let through. Captures their words. */
  | "reply"
  /** Captures what the user typed while the agent worked. */
  | "interjection"
  /** Captures the plan that the user accepted, where it is not the one that was put to them. */
  | "edited plan"
  /** In the user's message, holds the text of the files that it names. */
  | "attachments";

type Row = [harness: string, meaning: Meaning, pattern: RegExp, sample: string];

// prettier-ignore
export const MARKS: Row[] = [
  ["Windrow", "tag", /^harness$/, "harness"],
  ["Windrow", "notice", /^\[windrow[: ]/, "[windrow: turns folded here]"],
  ["Windrow", "skill", /^<skill name="([^"\n]{1,120})"/, '<skill name="pdf">'],
  ["Windrow", "result", /^(?=\[windrow v\d: [^\n,]{0,80}(?:output|result) masked, )/, "[windrow v2: sh output masked, 9 characters, ref w000000001]"],
  ["Windrow", "lost", /^\[(?:windrow: no result|result not recorded|no result recorded)/, "[result not recorded]"],
  ["Windrow", "lost", /^This call was interrupted after it had started/, "This call was interrupted after it had started, so its outcome is unknown."],
  ["Windrow", "feedback", /^The user refused this call: /, "The user refused this call: Use tabs."],
  ["Windrow", "failed", /\n\[error\]$/, "No route\n[error]"],
  ["Windrow", "wrapping", /^\[error\]$/, "[error]"],

  ["Claude Code", "tag", /^(?:system-reminder|task-notification|command-(?:name|message|args)|local-command-\w+|bash-std(?:out|err)|ide_\w+|[\w-]{1,30}-hook)$/, "system-reminder"],
  ["Claude Code", "notice", /^(?:\[Request interrupted by user[^\]\n]{0,40}\]$|This session is being continued from a previous conversation|Caveat: The messages below were generated|Stop hook feedback:)/, "[Request interrupted by user]"],
  ["Claude Code", "skill", /^(?:Base directory for this skill|Launching skill): ([^\n]{1,400})/, "Base directory for this skill: skills/pdf"],
  ["Claude Code", "wrapping", /<\/?tool_use_error>|^Exit code:? -?\d+$/, "Exit code 1"],
  ["Claude Code", "failed", /^<tool_use_error>/, "<tool_use_error>No match</tool_use_error>"],
  ["Claude Code", "running", /^(?:\w{1,12} ){1,3}in (?:the )?background[^\n]{0,20}? (?:ID|PID):? ([\w-]+)|^Monitor started \(task (\w+)/i, "Command running in background with ID: b1"],
  ["Claude Code", "running", /<task_id>([\w-]+)<\/task_id>[^]{0,120}<status>running</, "<task_id>b1</task_id>\n<status>running</status>"],
  ["Claude Code", "feedback", /\bthe user said:\s*/i, "To tell you how to proceed, the user said:\nUse tabs."],
  ["Claude Code", "interjection", /<system-reminder>\nThe user sent (?:a new|the following) message[^\n]{0,40}:\n([^]{1,20000}?)(?=$|\n\n(?:IMPORTANT: After|This is how Claude Code|Please address this)|\n<\/system-reminder>)/, "<system-reminder>\nThe user sent a new message while you were working:\nUse tabs.\n</system-reminder>"],
  ["Claude Code", "edited plan", /\n## Approved Plan \(edited by user\):\n([^]+)/, "Approved.\n## Approved Plan (edited by user):\n1. Test"],
  ["Claude Code", "changed outside", /<system-reminder>\nNote: ([^\n]{1,400}?) was modified, either by the user/, "<system-reminder>\nNote: a.ts was modified, either by the user or by a linter."],

  ["Codex", "tag", /^(?:environment_context|user_instructions|turn_aborted|subagent_notification|recommended_plugins|collaboration_mode|skill)$/, "environment_context"],
  ["Codex", "notice", /^# [^\n]{0,80}\.md instructions[^\n]*\n\s*</, "# AGENTS.md instructions for /app\n\n<INSTRUCTIONS>"],
  ["Codex", "skill", /^<skill>\s*<name>([^<\n]{1,120})</, "<skill>\n<name>pdf</name>"],
  ["Codex", "wrapping", /^(?:Command: \/|Chunk ID: |Wall time:? |Original token count: |Total output lines: |Process exited with |Script completed$|Output:$).*/, "Wall time: 0.1 seconds"],
  ["Codex", "exit", /^Process exited with code (-?\d+)$/m, "Process exited with code 0"],
  ["Codex", "finished", /^Script completed\n/, "Script completed\nOutput:"],
  ["Codex", "failed", /^Script failed\n/, "Script failed\nOutput:"],
  ["Codex", "running", /^(?:Process|Script) running with (?:session|cell) ID (\w+)$/m, "Process running with session ID 7"],

  ["Gemini CLI", "tag", /^(?:session_context|state_snapshot)$/, "session_context"],
  ["Gemini CLI", "wrapping", /^(?:Directory: \(root\)|(?:Error|Signal|Stderr|Background PIDs): \((?:none|empty)\)|Process Group PGID: \d+)$/, "Signal: (none)"],
  ["Gemini CLI", "attachments", /(?:^|\n)--- Content from referenced files ---[^]*?(?:--- End of content ---|$)/, "--- Content from referenced files ---"],
  ["Gemini CLI", "altered", /User modified the `\w+` (?:content )?to be/, "User modified the `new_string` content to be: 4."],
  ["Gemini CLI", "framed file", /^\s{0,2}IMPORTANT: The file content has been truncated[^]{0,600}?\n--- FILE CONTENT \(truncated\) ---\n([^]*)/, "IMPORTANT: The file content has been truncated.\n--- FILE CONTENT (truncated) ---\nx = 1"],

  ["Cline", "tag", /^environment_details$/, "environment_details"],
  // What follows a tool that asks, or that ends the turn, is the user's reply.
  ["Cline", "result", /^\[(?!ask|\w{0,40}(?:completion|respon))(\w{1,80})(?: for [^]{1,2000}?)?\] Result:/, "[read_file for 'a.ts'] Result:"],
  ["Cline", "feedback", /provided the following feedback:\s*/, "The user denied this operation and provided the following feedback:\nUse tabs."],
  ["Cline", "reply", /^(?:The user (?:has provided feedback on the results|approved this operation and provided the following)[^<]{0,200})?<(?:feedback|user_message|answer)>\n?([^]*?)\n?<\/(?:feedback|user_message|answer)>\s*/, "<user_message>\nUse tabs.\n</user_message>"],
  ["Cline", "altered", /^The user made the following updates|editor applied the following auto-formatting|unable to apply all diff parts/, "The user made the following updates to your content:"],
  ["Roo Code", "applied", /^(?:<file_write_result>|\{"path":)[^]{0,500}?\boperation(?:>|": ?")(?:modified|created)/, "<file_write_result><operation>modified</operation>"],
  ["opencode", "applied", /^\s{0,2}This file has errors, please fix/, "This file has errors, please fix"],
  ["opencode", "framed file", /^<path>[^\n]{1,400}\n<type>file<\/type>\n<content>\n(1: [^]*)\n\n\(End of file/, "<path>a.ts</path>\n<type>file</type>\n<content>\n1: x = 1\n\n(End of file - total 1 lines)"],
  ["MCP filesystem", "applied", /^`{3,8}diff\nIndex: /, "```diff\nIndex: a.ts"],
  ["Aider", "notice", /^I (?:committed the changes with git hash \w+ & commit msg|have \*added these files to the chat\*|didn't see any properly formatted edits)/, "I committed the changes with git hash 0a1b2c3 & commit msg: Fix"],
  ["Cursor", "framed file", /^Contents of [^\n]{1,400}, from line [^\n]{1,60}:\n```\n([^]*?)\n```(?:\s*$|\s+Outline of)/, "Contents of a.ts, from line 1-1 (entire file):\n```\nx = 1\n```"],
  ["Cursor", "tag", /^(?:user_info|additional_data|system_reminder|git_status|project_layout)$/, "user_info"],
  ["Copilot", "tag", /^(?:environment_info|workspace_info|editorContext|reminderInstructions|current_datetime|system_notification)$/, "workspace_info"],

  ["OpenHands", "result", /^EXECUTION RESULT of \[([\w.-]{1,80})\]:/, "EXECUTION RESULT of [edit]:"],
  ["OpenHands", "wrapping", /^\[(?:(?:The c|C)ommand (?:finished|completed) with|Current working directory:|Python interpreter:) .*/, "[Command finished with exit code 0]"],
  ["OpenHands", "listing", /^Here's the files and directories up to/, "Here's the files and directories up to 2 levels deep in /app"],
  ["mini-swe-agent", "result", /^(?=<returncode>-?\d)/, "<returncode>0</returncode>"],
  ["mini-swe-agent", "exit", /^<returncode>(-?\d+)</, "<returncode>0</returncode>"],
  ["mini-swe-agent", "wrapping", /^<returncode>-?\d+<\/returncode>|^<(?:output|stdout|stderr)>|<\/(?:output|stdout|stderr)>$/, "<output>"],
  ["mini-swe-agent", "cut", /^[^\n]{0,2000}\n<\/output_head>\n<elided_chars>\n[^<]{1,80}<\/elided_chars>\n<output_tail>\n[^\n]{0,2000}$/m, "x = \n</output_head>\n<elided_chars>\n9 characters elided\n</elided_chars>\n<output_tail>\n1"],
  ["mini-swe-agent", "framed file", /^\s{0,2}<warning>[^]{0,1000}?<\/warning>\s{0,2}<output_head>\n([^]*)\n<\/output_tail>/, "<warning>Long.</warning><output_head>\nx = 1\n</output_tail>"],
  ["Hermes", "result", /^(?=<tool.?(?:result|response)>)/, "<tool_response>Saved.</tool_response>"],
  ["Hermes", "wrapping", /^<tool.?(?:result|response)>|<\/tool.?(?:result|response)>$/, "<tool_response>"],
  ["ReAct", "result-or-user", /^(?:Observation|Tool (?:result|output)):|^(?=<(?:output|observation|stdout)>)/i, "Observation: 3 rows"],

  ["any reader", "cut", /^\n?(?:\[|\(|\.{3} ?\[?)(?=[^\n]{0,160}\d)[^\n=;]{0,100}(?:\b(?:more|of \d+(?: total)?) lines|showing lines|truncated|omitted)[^\n;]{0,160}(?:\]|\)|\.{3})$/im, "[84 more lines in file. Use offset=16 to continue]"],
  ["Codex", "cut", /^[^\n…]{0,2000}…\d+ (?:tokens|chars) truncated…[^\n]{0,2000}$/m, "x = …90 tokens truncated…1"],
  ["any shell", "exit", /^[[(<]?(?:(?:the )?(?:command|process) )?(?:(?:exited|finished|completed|failed) with )?(?:exit|return)?[ _]?code[:=>]? ?(-?\d+)[.\])]{0,2}(?:<\/exit_code>)?$/im, "Command exited with code 143"],
  ["any shell", "wrapping", /^[[(]?(?:Command exited with |exit )code:? -?\d+[\])]?$/i, "(exit code 2)"],
];

const byMeaning = new Map<Meaning, RegExp[]>();
for (const [, meaning, pattern] of MARKS) {
  byMeaning.set(meaning, [...(byMeaning.get(meaning) ?? []), pattern]);
}

export interface Mark {
  start: number;
  end: number;
  captured: string | undefined;
}

/** The first mark of that meaning in `text`. */
export function findMark(meaning: Meaning, text: string): Mark | undefined {
  for (const pattern of byMeaning.get(meaning) ?? []) {
    const match = pattern.exec(text);
    if (match)
      return {
        start: match.index,
        end: match.index + match[0].length,
        captured: match[1] ?? match[2],
      };
  }
  return undefined;
}

const WRAPPING = new RegExp(
  (byMeaning.get("wrapping") ?? []).map(({ source }) => `(?:${source})\\n?`).join("|"),
  "gm",
);
/** Wrapping stands at the ends. The same words further in are what was printed. */
const WRAPPED_END = 400;

export function withoutWrapping(text: string): string {
  const start = text.indexOf("\n", WRAPPED_END) + 1;
  const end = text.lastIndexOf("\n", text.length - WRAPPED_END) + 1;
  const strip = (piece: string): string => piece.replace(WRAPPING, "");
  if (start === 0 || end <= start) return strip(text);
  return strip(text.slice(0, start)) + text.slice(start, end) + strip(text.slice(end));
}

const CUTS = (byMeaning.get("cut") ?? []).map(
  ({ source, flags }) => new RegExp(source, `${flags}g`),
);
const MAY_BE_CUT = /truncated|omitted|elided| lines/i;

export function withCutsMarked(text: string, gap: string): string {
  return MAY_BE_CUT.test(text) ? CUTS.reduce((rest, cut) => rest.replace(cut, gap), text) : text;
}
