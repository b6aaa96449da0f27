import type { Message } from "@windrow/messages";
import type { Ledger, Request } from "./ledger.js";
import { isObservation, isResultHeading, questionBefore, usersWords } from "./user-text.js";

export interface Turn {
  message: Message;
  isFolded: boolean;
}

function wordsIn({ parts }: Message): string {
  const texts = parts.filter((part) => part.type === "text").map(({ text }) => text);
  const own = texts.filter((_, index) => !isResultHeading(texts[index - 1] ?? ""));
  return own.map(usersWords).filter(Boolean).join("\n\n");
}

/** A repeat stands once, where it was last said. The first request keeps its place. */
function withoutRepeats(requests: Request[]): Request[] {
  const keyOf = ({ text, question = "" }: Request): string => `${question}\0${text}`;
  const last = new Map(requests.map((request) => [keyOf(request), request]));
  return requests.filter((request, index) => index === 0 || last.get(keyOf(request)) === request);
}

/**
 * The ledger's requests, with the folded ones added. A request is open until the assistant ends its
 * turn with an answer, which it may do in a message that is kept.
 */
export function extractRequests(
  previous: Ledger,
  turns: readonly Turn[],
): Pick<Ledger, "requests" | "question"> {
  const requests = previous.requests.map((request) => ({ ...request }));
  let open = requests.filter((request) => request.status === "open");
  let question: string | undefined;
  // What the assistant last said, unless it has gone on to act since.
  let answer = previous.question;
  let answeredInFold = true;

  function endTurn(): void {
    if (answer === undefined) return;
    for (const request of open) request.status = "answered";
    open = [];
  }

  for (const { message, isFolded } of turns) {
    for (const part of message.parts) {
      if (part.type === "text" && message.role === "assistant" && part.text.trim()) {
        if (part.text.startsWith("[windrow:")) continue;
        answer = part.text;
        answeredInFold = isFolded;
      } else if (
        part.type.startsWith("tool") ||
        (part.type === "text" && isObservation(part.text))
      ) {
        answer = undefined;
      }
    }
    const text = message.role === "user" && wordsIn(message);
    if (!text) continue;
    endTurn();
    const asked = questionBefore(text, answer);
    answer = undefined;
    if (isFolded) {
      const request: Request = { text, status: "open", question: asked };
      requests.push(request);
      open.push(request);
    } else if (answeredInFold) {
      question ??= asked;
    }
  }
  endTurn();
  return { requests: withoutRepeats(requests), question };
}
