import { toTerms } from "./terms.js";

/**
 * Words that name no subject: thanks, assent, "go on" and the small words around them. One
 * conversation is too little text to show that they are common.
 */
const COMMON_WORDS = {
  English:
    "a about again ahead all also am an and any are as at awesome be been but by bye can carry continue cool could d did do does done " +
    "excellent fine for from get go going good got great had has have hello help hey hi how i if in is it just keep know let ll looks lot " +
    "m me much my next nice no not now of ok okay on or our perfect please proceed re right s see so sounds sure t tell thank thanks that " +
    "the them then there these they this thx to try understood us ve very was we well were what when where which who why will with works " +
    "would yeah yep yes you your",
  Spanish:
    "adelante bien bueno claro continúa de el en es está favor gracias hola la las lo los mi muchas muy para perfecto por que sí sigue un una vale y",
  Portuguese: "bom certo muito não obrigada obrigado olá ótimo pode sim tudo uma",
  French:
    "accord beaucoup bonjour c ça ce des est et je le les merci non oui parfait plaît pour très une vas vous",
  German:
    "alles bitte dank danke das der die ein eine gut hallo ich ist ja klar mach nein schön sehr sie super und vielen weiter",
  Italian: "bene ciao di grazie il mille perfetto va",
  Russian:
    "большое в да давай дальше и на не нет отлично пожалуйста понятно привет продолжай спасибо хорошо что это я",
  Arabic: "تابع جزيلا حسنا شكرا في لا لك مرحبا من نعم",
  Hindi: "ठीक धन्यवाद नहीं बहुत शुक्रिया हाँ है",
  Chinese:
    "好的 谢谢你 谢谢您 謝謝 多谢 非常感谢 请继续吧 繼續 可以 是的 明白了 知道了 没问题 你好 再见 嗯 对 我 吗 呢 啊 太好了",
  Japanese:
    "どうもありがとうございます ありがとうございました はい いいえ よろしくお願いします お願いいたします わかりました 分かりました 了解です 続けてください そうですね こんにちは",
  Korean: "감사합니다 고맙습니다 고마워요 네 아니요 좋아요 알겠습니다 계속해 주세요 안녕하세요",
};

let common: Set<number> | undefined;

export function isCommonTerm(term: number): boolean {
  common ??= new Set(toTerms(Object.values(COMMON_WORDS).join(" ")));
  return common.has(term);
}
