import { matchAt } from "../../text/phrase/pattern.ts";

/** Each code, with its spellings in folded text. `c.` and `code` are alike, and so are `proc.`, `proc` and `pr.`. */
const spellings: Readonly<Record<string, string>> = {
  "Code civil": "CODE civ(?:il)?|cciv|cc",
  "Code de commerce": "CODE com(?:m|merce)?|ccom",
  "Code du travail": "CODE trav(?:ail)?|ct",
  "Code de la consommation": "CODE conso?m?(?:mation)?",
  "Code général des impôts": "CODE (?:gen(?:eral)?\\.? (?:des )?)?imp(?:ots)?|cgi|c\\.g\\.i",
  "Livre des procédures fiscales": "livre des? procedures? fiscales?|lpf|l\\.p\\.f",
  "Code monétaire et financier": "CODE mon(?:et|etaire)?\\.? ?(?:et )?fin(?:ancier)?|cmf|comofi",
  "Code de procédure civile": "(?:nouveau )?CODE pr(?:oc|ocedure)?\\.? ?civ(?:ile)?|n?cpc|c\\.p\\.c",
  "Code des procédures civiles d'exécution": "CODE (?:procedures civiles d'execution|pr\\.? exec)|cpce",
  "Code de procédure pénale": "CODE pr(?:oc|ocedure)?\\.? ?pen(?:ale)?|cpp|c\\.p\\.p",
  "Code pénal": "CODE pen(?:al)?|cp",
  "Code de la sécurité sociale": "CODE sec(?:u|urite)?\\.? ?soc(?:iale)?|css|c\\.s\\.s",
  "Code de la propriété intellectuelle": "CODE propr?(?:iete)?\\.? ?intell?(?:ectuelle)?|cpi|c\\.p\\.i",
  "Code des assurances": "CODE ass(?:ur|urances)?",
  "Code de l'environnement": "CODE env(?:ir|ironnement)?",
  "Code de l'urbanisme": "CODE urb(?:anisme)?",
  "Code de la commande publique": "CODE commande publique|ccp",
  "Code de la santé publique": "CODE sante(?: publ(?:ique)?)?|csp",
  "Code de la construction et de l'habitation": "CODE constr(?:uction)?(?: et de l'habitation)?|cch",
  "Code général des collectivités territoriales": "CODE general des collectivites(?: territoriales)?|cgct",
  "Code rural et de la pêche maritime": "CODE rur(?:al)?(?: et de la peche maritime)?|crpm",
  RGPD: "rgpd|gdpr|reglement general (?:sur la|de) protection des donnees|reglement (?:\\(?ue\\)? )?(?:n[°o] ?)?2016/679",
};

const code = "(?:code |c\\. ?|c )(?:de la |de l'|des |du |de )?";
const names = Object.keys(spellings);
/** One group for each code, in the order of `names`. */
const anyCode = Object.values(spellings)
  .map((pattern) => `(${pattern.replaceAll("CODE ", code)})`)
  .join("|");
const opening = new RegExp(`^(?:${anyCode})\\b`);
const closing = new RegExp(`(?<=\\b(?:${anyCode})\\b\\.?)`, "y");

function nameIn(found: RegExpExecArray | null): string | undefined {
  return found ? names.find((_, index) => found[index + 1] !== undefined) : undefined;
}

const otherCode = /^code (?:de la |de l'|des |du |de )?(?:general (?:de la |des )|justice |securite )?[a-z]{3,}/;
const otherText =
  /^(loi|decret|ordonnance|arrete|directive|reglement|convention|constitution|traite|contrat|bail|statuts|accord|cgv)\b/;
const textNumber = /^[a-z]+ (?:\(?[uc]e\)? )?(?:n ?[°o]? ?)?(\d{2,4}[-/]\d+)/;

/** The code or other text whose name opens `folded`. */
export function codeOpening(folded: string): string | undefined {
  const name = nameIn(opening.exec(folded)) ?? otherCode.exec(folded)?.[0];
  if (name) return name;
  const [kind, number] = [otherText.exec(folded)?.[0], textNumber.exec(folded)?.[1]];
  return kind && number ? `${kind} ${number}` : kind;
}

/** The code whose name closes `folded`. */
export function codeClosing(folded: string): string | undefined {
  return nameIn(matchAt(closing, folded, folded.length));
}
