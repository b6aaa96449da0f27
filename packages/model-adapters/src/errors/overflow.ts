// Reads normalised text. An overflow says that the input, or the window, is past a size.

const WINDOW =
  /context[ -](?:window|length|size|limit|budget|capacity|tokens)(?! fallback)|(?:max(?:imum)?|models?|available) context\b|\b(?:n|num) ctx\b|max(?:imum)? (?:model|seq(?:uence)?|prompt|input) (?:len|length|tokens)\b|max num tokens|(?:models|tokens?)[ -]window|上下文/;
const INPUT =
  /\b(?:prompts?|inputs?|messages?|conversation|history|context|sequence|query)\b|\b(?:request(?:ed)?|total(?: number of)?) tokens?\b|tokens in (?:the |your )?request|\b(?:your|the|this) request\b|^request\b|tokens? count|number of tokens|^(?:text|content|tokens)\b|请求|入力|输入|提示|对话|消息/;
const PAST_A_SIZE =
  /exceed|too (?:long|large|big|many|much)|(?:longer|larger|greater|more|bigger) than|overflow|\b(?:over|above|beyond|past) (?:the |this |its )?(?:model|max|limit|context|token|\d+[ -]token)|surpass|(?:not|cannot|cant|doesnt|wont) fit|must (?:be|have) (?:<|less|fewer|at most|no more|under)|(?:length|tokens) should be [[(<]|to fit in|超え|reduce the|shorte[nr]|\d ?(?:tokens )?>=? ?\d|超[过出長长限過]|[过太][长長]/;
/** "The limit is 8192, but you sent 9000" and "the context is full" name no excess. */
const WINDOW_IS_SHORT =
  /\d.{0,80}\b(?:but|however|whereas|while|got)\b.{0,80}\d|\b(?:is|of) only \d|\bfull\b|\breached\b|exhausted|out of (?:room|context)|not enough/;
const TOKENS_OR_LENGTH = /\btokens?\b|\blength\b|too long\b|トークン|长|長/;
/** The input as a whole, measured in something other than tokens. */
const OTHER_UNIT =
  /\b(?:messages?|prompt|input) size\b|\btext bytes\b|\b(?:prompt|your (?:message|input))\b.{0,60}character/;

/** These say it in a phrase, whatever is around them. */
const STATED =
  /context[ -](?:window |length |size |limit )?(?:is |was |has been )?(?:exceeded|overflow|too (?:long|large))|exceed context size|max prompt tokens exceeded|(?:prompt|input|conversation) (?:is )?too (?:long|large|big)|outputcap must be at least 1, got -\d/;
/** Rate limits use these too, so they count only where nothing speaks of a rate. */
const HINTED =
  /too many (?:input |prompt |total |text )*tokens|tokens? limit (?:is |was )?exceeded|exceed\w* (?:the )?(?:models? |max(?:imum)? )*token limit|(?:request|payload|entity|body) (?:body |size |entity |payload )?(?:is |was )?too (?:large|big)|request (?:body |payload )?(?:size )?exceeds the (?:max(?:imum)?|limit|allowed)|too much media|max bytes to request body|长度超[过限]|max(?:imum)? (?:tokens|length)(?: of \d+)? exceeded|\bprompt: expected max length|超[过過]最大[长長]度/;

/** The request as a whole has too many images or pages, which dropping old ones cures. */
const TOO_MUCH_MEDIA =
  /many[ -]image request|too many (?:images|documents)|number of images[^.]{0,60}exceed|\b\d{1,6} images\b[^.]{0,60}(?:exceed|maximum)|(?:at most|maximum of|more than) [1-9]\d{0,5} (?:image(?:s|\(s\))|pdf pages)|图像过多/;

/** One field or file is too big. A shorter history would not help. */
const ONE_ITEM =
  /(?:string|array) (?:is )?too long|above max length|string should have at most|\b(?:images?|pdf|files?|audio|video|documents?|schema|url|stop sequences?)\b(?! and text)[^.]{0,40}(?:exceed|too (?:large|big|long))|too many (?:tools|functions|files|states)|number of (?:tools|functions|files)|pdf pages|\b(?:name|description|id|key|metadata)\b[^.]{0,30}(?:exceeds|too long|must be (?:at most|less)|longer than)|cache control|budget tokens/;
/** What is too long is a wait or a header, or the tokens are a parser's, a list's or an allowance's. */
const NOT_THE_INPUT =
  /\b(?:took|tak(?:es?|ing)|wait\w*|idle|ran|running)(?: for)? (?:too long|longer)|time limit|queue|\buri\b|\bheaders?\b|unexpected token|token id|vocab|logit bias|logprobs|\bused:? \d/;
/** The server could not give the model the window that it was asked to. */
const WINDOW_SETUP =
  /too small|minimum|\bmemory\b|allocat|unsupported|unknown|unrecognized|^num ctx \d/;
const OUTPUT =
  /outputcap|\b(?:n|num) predict\b|tokens to generate|\b(?:output|completion|generation|response) (?:tokens?|length|limit)|max(?:imum)? (?:output|tokens you requested)|max tokens (?:is |value |must |cannot |\(?\d)/;
/** The input's size, as opposed to a mere mention of the input or of the error's own `message`. */
const INPUT_SIZE =
  /\b(?:prompt|inputs?|messages?) (?:tokens?|length|size|contains|has|resulted|\(?\d|\+|and|plus|is too|exceed)|\b(?:in|of|from) (?:the |your |text )?(?:input )?(?:messages|prompt|input)|(?:\+|plus|and) (?:the )?(?:prompt|input)/;

export type OverflowSign = "certain" | "likely" | "one-item" | "none";

export function overflowSign(text: string): OverflowSign {
  if (STATED.test(text)) return ONE_ITEM.test(text) && !WINDOW.test(text) ? "none" : "certain";
  // "max_tokens: 128001 > 64000": the reply alone is too long, whatever the input.
  if (OUTPUT.test(text) && !INPUT_SIZE.test(text)) return "none";
  if (WINDOW_SETUP.test(text) && !INPUT_SIZE.test(text)) return "none";
  const isPast = PAST_A_SIZE.test(text);
  if (WINDOW.test(text) && (isPast || WINDOW_IS_SHORT.test(text))) return "certain";
  if (TOO_MUCH_MEDIA.test(text)) return "likely";
  if (ONE_ITEM.test(text)) return "one-item";
  if (NOT_THE_INPUT.test(text)) return "none";
  if (HINTED.test(text) || (isPast && OTHER_UNIT.test(text))) return "likely";
  // Figures alone can say it: a window's size, or a count beside a smaller limit.
  const { limit, requested } = overflowSizes(text);
  if (limit && WINDOW.test(text)) return "likely";
  const namesLimit = isPast || /max|limit|at most|up to|accepts|supports/.test(text);
  const isCounted = requested && /\btokens?\b/.test(text) && namesLimit;
  if (isCounted && limit) return "likely";
  return INPUT.test(text) && TOKENS_OR_LENGTH.test(text) && (isPast || isCounted)
    ? "likely"
    : "none";
}

/** The ways to name a limit, the least ambiguous first. */
const LIMITS = [
  /\+ ?\d+\)? ?(?:tokens )?> ?(\d+)/,
  /(?:context[ -](?:window|length|size|limit)|n ctx|(?:model|seq(?:uence)?) len(?:gth)?|max(?:imum)? (?:allowed )?(?:prompt|input) (?:length|tokens|size))(?: (?:is|of|only|limit|size|for|this|the|model|tokens))*[ :=(]+(\d+)(?!\d|\)? ?(?:tokens\)? )?(?:exceed|is (?:greater|longer|larger)|>))/,
  /(?<!\d)(\d+)[ -](?:tokens?[ -])?(?:maximum|max|limit|context|window)\b(?! (?:is|of)\b|[:=])/,
  /(?:\blimit|\bmax(?:imum)?(?: (?:allowed|supported))?(?: (?:number of )?(?:input )?(?:tokens|length|size))?|allowed|supported|supports?)(?: (?:is|of|only|for|this|the|model|up to|tokens))*[ :=(]+(\d+)/,
  /(?:<=?|>=?|at most|up to|(?:less|fewer|more|longer|greater) than|exceeds?|\[\d,)[ (]*(\d+)/,
];

const OUTPUT_FIGURE =
  /\+ ?\d|\+ max output|\d (?:outputcap|(?:output|completion) tokens)|outputcap(?: is too large)?\W{1,3}\d/;

/** Numbers that are not token counts. */
const NOISE =
  /\bby \d+|<\d+>|(?<!\d)\d+ ?(?:bytes|[kmg]i?b|char\w*)\b|(?:code|status|http|error)\W{0,3}\d+|(?:^\W*|>)[45]\d\d(?= [a-z]|\W*$|[:>])(?! tokens)|[a-z][-./[]\d[\w.-]*|[a-z]\d+|(?<!\d)\d+\.\d+|\(2013\)/g; // 2013 is MiniMax's error code

export function overflowSizes(message: string): { limit?: number; requested?: number } {
  const isOtherUnit =
    /\bbytes\b|message size|character|expected max length|too much media/.test(message) ||
    TOO_MUCH_MEDIA.test(message);
  if (isOtherUnit && !/\btokens?\b/.test(message)) return {};
  const text = message
    .replace(/\b(\d+)k\b/g, "$1000")
    .replace(/(?<=\d{3})\.0\b/g, "")
    .replace(NOISE, " ");
  const numbers = (text.match(/\b\d+\b/g) ?? []).map(Number);
  const sizes = [...new Set(numbers.filter((size) => size >= 100))];
  const named = LIMITS.map((pattern) => Number(pattern.exec(text)?.[1])).find(
    (size) => size >= 100,
  );
  // Of two bare figures, the one that was refused is the larger.
  const limit = named ?? (sizes.length === 2 ? Math.min(...sizes) : undefined);
  if (limit === undefined) {
    const [, sent] =
      /(?:contains|has|resulted in|requested|received|got|too long:) (\d+) tokens/.exec(text) ?? [];
    return sent ? { requested: Number(sent) } : {};
  }
  const largest = Math.max(...numbers);
  const [first = 0, second = 0] = numbers.filter((size) => size > 1 && size !== limit);
  // With input and output given apart, the server counted their sum.
  const isSum = OUTPUT_FIGURE.test(text) && second > 0 && !hasTotal(numbers, largest);
  const requested = isSum ? first + second : largest;
  return requested > limit ? { limit, requested } : { limit };
}

/** Whether `total` is stated beside the run of figures that add up to it. */
function hasTotal(numbers: number[], total: number): boolean {
  return numbers.some((first, start) => {
    let sum = first;
    return numbers.slice(start + 1, start + 4).some((next) => (sum += next) === total);
  });
}
