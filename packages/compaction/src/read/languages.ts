// Words by language. To add one, add a row: a test checks each of its samples.
// Nothing false follows from a missing row: the outcome is then unknown, and the result is quoted.

export type Cue =
  /** A result says that the call failed. */
  | "failure"
  /** It uses a word of failure to say that there was none. */
  | "clean"
  /** It says that a person or a policy did not let the call run. */
  | "refusal"
  /** It says that the call succeeded. */
  | "success"
  /** It denies or qualifies something, so a word of success beside it proves nothing. */
  | "doubt"
  /** The user states a rule, a limit or a preference. */
  | "rule"
  /** The user takes something back. */
  | "correction"
  /** The user's reply opens with a yes. */
  | "assent";

interface Language {
  name: string;
  /** Whether it is written with no spaces between words. */
  isUnspaced?: boolean;
  /** For each cue, alternatives of a regular expression, and a sample. `*` stands for any ending. */
  cues: Record<Cue, [words: string, sample: string]>;
}

// prettier-ignore
export const LANGUAGES: Language[] = [
  { name: "English", cues: {
    failure: ["errors?|failed|failure|fatal|exception|unable to|cannot|can't|could not|couldn't|not found|no such|does not exist|invalid|timed out|permission denied|access denied|forbidden|unauthori[sz]ed|aborted|insufficient|unsuccessful", "The upload timed out."],
    clean: ["(?:no|0|zero|without) (?:errors?|failures?|failed)|(?:errors?|failed|failures?)[:=] ?(?:0|none|null|false)", "Finished with no errors."],
    refusal: ["(?:execution|call|tool use|tool|command|operation|action|edit|change|plan) (?:was |has been |is )?(?:not approved|rejected|denied|declined|refused|blocked by)|user (?:has )?(?:denied|rejected|refused|declined|cancell?ed|skipped|did not approve|doesn't want|does not want|chose not)|(?:denied|rejected|refused|declined|cancell?ed|aborted|interrupted) by (?:the )?user|^refused by|permission to use [^\\n]{1,80} denied", "Tool execution was not approved."],
    success: ["ok|done|success|successful|successfully|succeeded|saved|written|wrote|overwrote|created|updated|edited|modified|replaced|applied|appended|inserted|deleted|removed|sent|completed|approved", "Saved 3 rows."],
    doubt: ["not|no|nothing|none|never|\\p{L}+n['’]t|0|zero|will|would|should|must|may|might|if|unless|until|before|once|but|only|since|already|partial*|pending|waiting|awaiting|queued|being|skipp*|reject*|den(?:y|ied)|declin*|refus*|block(?:ed|ing)|cancel*|revert*|rolled|requir*|needs?|please|try|dry.run|preview|conflict*|unexpected*|another|elsewhere", "It will be saved later."],
    rule: ["never|always|must|only|do not|don['’]t|avoid|make sure|remember|from (?:now|here) on|going forward|provided that|unless|at most|at least|no more than|prefer*|allergic|deadline|budget", "Never push to main."],
    correction: ["actually|instead|no longer|any ?more|rather|changed? my mind|scratch that|correction|on second thought|forget|cancel that|i meant?|sorry|wait|after all", "Actually, make it Friday."],
    assent: ["y|yes|yeah|yep|ok|okay|sure|fine|agreed|confirm*|correct|go ahead|go for it|do it|do that|please do|proceed|sounds good|that works|perfect|let['’]s|lgtm|approved?", "Yes, go ahead."],
  } },
  { name: "Spanish", cues: {
    failure: ["error|fall[oó]|fallid[oa]|no se pudo|no se puede|no encontrad[oa]|no existe|inválid[oa]|denegad[oa]|insuficiente", "No se pudo guardar."],
    clean: ["(?:sin|ningún) error*|error*: ningun[oa]", "Terminó sin errores."],
    refusal: ["usuario (?:rechazó|denegó|canceló|no aprobó)|(?:rechazad|denegad|cancelad)[oa] por el usuario", "El usuario rechazó la operación."],
    success: ["éxito|exitosamente|correctamente|guardad[oa]|cread[oa]|actualizad[oa]|enviad[oa]", "Archivo guardado."],
    doubt: ["no|sin|nunca|pero|será|pendiente|rechazad[oa]", "Será guardado mañana."],
    rule: ["nunca|jamás|siempre|solo|sólo|debes?|evita|prefiero|como máximo|alérgic[oa]", "Nunca uses ese servidor."],
    correction: ["en realidad|mejor|en vez de|en lugar de|ya no|olvida", "Mejor el viernes."],
    assent: ["sí|vale|claro|de acuerdo|adelante|confirmo|perfecto", "Sí, adelante."],
  } },
  { name: "Portuguese", cues: {
    failure: ["erro|falha|falhou|não foi possível|não encontrad[oa]|negad[oa]", "Falha ao salvar."],
    clean: ["(?:sem|nenhum) erros?|erros?: nenhum", "Erro: nenhum."],
    refusal: ["(?:usuário|utilizador) (?:recusou|negou|rejeitou|cancelou)|(?:recusad|negad|rejeitad)[oa] pelo (?:usuário|utilizador)", "O usuário recusou a ação."],
    success: ["sucesso|salv[oa]|criad[oa]|atualizad[oa]|concluíd[oa]", "Arquivo salvo."],
    doubt: ["não|sem|mas|pendente|recusad[oa]", "Ainda não foi salvo."],
    rule: ["nunca|sempre|apenas|somente|evite|prefiro|no máximo", "Use sempre reais."],
    correction: ["na verdade|em vez de|esqueça|mudei de ideia", "Na verdade, sexta."],
    assent: ["sim|pode ser|combinado|está bem", "Sim, pode ser."],
  } },
  { name: "French", cues: {
    failure: ["erreur|échec|échoué*|impossible|introuvable|invalide|insuffisant*", "Échec de l'envoi."],
    clean: ["(?:sans|aucune) erreurs?|erreurs? ?: aucune", "Terminé sans erreur."],
    refusal: ["utilisateur a (?:refusé|rejeté|annulé)|(?:refusé|rejeté|annulé)e? par l['’]utilisateur", "Action refusée par l'utilisateur."],
    success: ["succès|réussie?|enregistrée?|créée?|mise? à jour|envoyée?", "Fichier enregistré."],
    doubt: ["pas|non|aucune?|sans|mais|sera|en attente|refusée?", "Fichier non enregistré."],
    rule: ["jamais|toujours|uniquement|seulement|dois|évite*|préfère|au maximum|allergique", "Ne supprime jamais rien."],
    correction: ["en fait|plutôt|finalement|au lieu de|oublie*", "En fait, vendredi."],
    assent: ["oui|d['’]accord|vas-y|allez-y|parfait|entendu", "Oui, allez-y."],
  } },
  { name: "German", cues: {
    failure: ["fehler|fehlgeschlagen|nicht gefunden|nicht möglich|konnte nicht|ungültig|verweigert", "Speichern fehlgeschlagen."],
    clean: ["(?:ohne|keine?) fehler|fehler: keine?r?", "Ohne Fehler beendet."],
    refusal: ["vom (?:be)?nutzer (?:abgelehnt|abgebrochen|verweigert)|(?:be)?nutzer hat [^\\n]{0,40}abgelehnt", "Vom Benutzer abgelehnt."],
    success: ["erfolgreich|gespeichert|erstellt|aktualisiert|gesendet|erledigt", "Datei gespeichert."],
    doubt: ["nicht*|kein*|ohne|aber|wird|ausstehend|abgelehnt", "Datei nicht gespeichert."],
    rule: ["nie|niemals|immer|nur|muss*|vermeide*|höchstens|mindestens|bevorzuge|allergisch", "Buche niemals nachts."],
    correction: ["eigentlich|stattdessen|doch|lieber|nicht mehr|vergiss", "Doch lieber Freitag."],
    assent: ["ja|gerne?|einverstanden|in ordnung|genau", "Ja, gern."],
  } },
  { name: "Russian", cues: {
    failure: ["ошибк*|сбой|не удалось|невозможно|не найден*|недостаточно|запрещ*", "Не удалось сохранить."],
    clean: ["(?:без|нет) ошибок|ошибк*: нет", "Ошибки: нет."],
    refusal: ["пользователь (?:отклонил|отказал*|отменил|запретил)|(?:отклон|отмен)* пользователем", "Пользователь отклонил вызов."],
    success: ["успешно|готово|сохран[её]н[аоы]?|создан[аоы]?|обновл[её]н[аоы]?|отправлен[аоы]?", "Файл сохранён."],
    doubt: ["не|нет|без|но|будет|ожида*|отклон*", "Файл не сохранён."],
    rule: ["никогда|всегда|только|обязательно|нельзя|не больше|предпочитаю|аллерги*", "Никогда не удаляй логи."],
    correction: ["на самом деле|вместо|лучше|больше не|передумал*|забудь*", "Лучше в пятницу."],
    assent: ["да|хорошо|давай*|соглас*|конечно", "Да, давайте."],
  } },
  { name: "Chinese", isUnspaced: true, cues: {
    failure: ["错误|錯誤|失败|失敗|异常|无法|無法|未找到|找不到|不存在|超时|不足", "保存失败"],
    clean: ["(?:无|無|没有|沒有)(?:错误|錯誤|异常)", "没有错误"],
    refusal: ["用[户戶]已?(?:拒绝|拒絕|取消|未批准)", "用户拒绝了此操作"],
    success: ["成功|已保存|已创建|已更新|已写入|已发送|已完成", "文件已保存"],
    doubt: ["不|未|没|沒|无|但|将|待|拒绝|取消", "保存未成功"],
    rule: ["绝对|絕對|不要|必须|必須|一定|只能|永远|总是|禁止|不能|最多|过敏", "以后不要删除日志"],
    correction: ["其实|其實|改成|改为|换成|算了|不再|还是", "改成星期五吧"],
    assent: ["好的|好啊|好吧|可以|是的|没问题|同意|行", "好的，就这样"],
  } },
  { name: "Japanese", isUnspaced: true, cues: {
    failure: ["エラー|失敗|できません|見つかりません|存在しません|タイムアウト|無効", "保存できませんでした"],
    clean: ["エラー(?:なし|無し|はありません)", "エラーなしで終了"],
    refusal: ["ユーザー?(?:が|により|によって)[^\\n]{0,20}(?:拒否|キャンセル|却下)", "ユーザーが実行を拒否しました"],
    success: ["(?:保存|作成|更新|送信|完了)(?:しました|されました)", "ファイルを保存しました"],
    doubt: ["ません|ない|ですが|ましたが|予定|保留|拒否|却下", "保存されていません"],
    rule: ["絶対|必ず|しないで|禁止|常に|だけ|以内|アレルギー", "必ず円で答えて"],
    correction: ["やっぱり|やはり|代わりに|ではなく|変更|訂正", "やっぱり金曜日で"],
    assent: ["はい|ええ|了解|それでお願い|お願いします|いいです", "はい、お願いします"],
  } },
  { name: "Korean", isUnspaced: true, cues: {
    failure: ["오류|에러|실패|수 없|시간 초과", "저장에 실패했습니다"],
    clean: ["(?:오류|에러)가? ?없", "오류 없이 끝났습니다"],
    refusal: ["사용자가[^\\n]{0,20}(?:거부|거절|취소)", "사용자가 실행을 거부했습니다"],
    success: ["성공|(?:저장|생성|완료|전송)(?:했|되었|됐)", "파일이 저장되었습니다"],
    doubt: ["않|못|없|지만|대기|거부|거절", "저장되지 않았습니다"],
    rule: ["절대|항상|반드시|지 마|금지|알레르기", "절대 삭제하지 마세요"],
    correction: ["사실|대신|말고|바꿔", "대신 금요일로 해 주세요"],
    assent: ["네|좋아요|그래|알겠", "네, 진행해 주세요"],
  } },
];

function alternatives(cue: Cue, isUnspaced: boolean): string {
  return LANGUAGES.filter((language) => !!language.isUnspaced === isUnspaced)
    .map(({ cues }) => cues[cue][0].replaceAll("*", "\\p{L}{0,8}").replaceAll("}+", "}{1,8}"))
    .join("|");
}

const patterns = new Map<Cue, RegExp>();

/** Where `text` first has a word of that cue in any language. */
export function findCue(cue: Cue, text: string): RegExpExecArray | null {
  let pattern = patterns.get(cue);
  if (!pattern) {
    const spaced = `(?<![\\p{L}\\p{N}])(?:${alternatives(cue, false)})(?![\\p{L}\\p{N}])`;
    pattern = new RegExp(`${spaced}|${alternatives(cue, true)}`, "u");
    patterns.set(cue, pattern);
  }
  return pattern.exec(text.toLowerCase());
}

export function hasCue(cue: Cue, text: string): boolean {
  return findCue(cue, text) !== null;
}

/** `text` in lower case, without the words of that cue. */
export function withoutCue(cue: Cue, text: string): string {
  let rest = text.toLowerCase();
  for (let found; (found = findCue(cue, rest));)
    rest = `${rest.slice(0, found.index)} ${rest.slice(found.index + found[0].length)}`;
  return rest;
}
