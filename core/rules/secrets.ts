// What `secrets: true` looks for.
import { compilePattern, type Pattern, type Review } from './pattern.ts';

const VENDOR_KEYS = [
  String.raw`(?:AKIA|ASIA)[A-Z0-9]{16}\b`,
  String.raw`gh[pousr]_[A-Za-z0-9]{20,}`,
  String.raw`github_pat_\w{20,}`,
  String.raw`(?:xox[abeprs]|xapp-\d)-[A-Za-z0-9-]{10,}`,
  String.raw`AIza[\w-]{35,}`,
  String.raw`[sr]k_live_[A-Za-z0-9]{10,}`,
].join('|');

const KEY_LABEL = '[A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?-----';
/** A key that was cut short is still a key. */
const PRIVATE_KEY = String.raw`-----BEGIN ${KEY_LABEL}(?s:.*?)(?:-----END ${KEY_LABEL}|\z)`;

const BEARER_TOKEN = String.raw`\b(?i:bearer)[ \t]{1,16}[\w.~+/-]{8,}=*`;

/** These tokens are places in a list, and an agent needs them to read on. */
const PAGING = '(?:page|paging|pagination|next|continuation|cursor|sync)[_-]?token';
const NAME = `${PAGING}|api[_-]?key|secret(?:[_-]?access)?(?:[_-]?key)?|token|passw(?:or)?d`;
const SIGN = ':=|=>|[:=]';
/** In quotes of either kind, in the escaped quotes of JSON inside JSON, or bare. */
const VALUE = String.raw`"(?:[^"\\\n]|\\.)*|'[^'\n]*|\\"[^"\\\n]*|[^\s"'\\]+`;
const PADDED_NAME = String.raw`(?i:${NAME})\\?["']?\s*`;
const ASSIGNMENT = String.raw`${PADDED_NAME}(?:${SIGN})\s*(?:${VALUE})`;
/** What shows of an assignment when a window ends inside its padding. */
const CUT_ASSIGNMENT = String.raw`${PADDED_NAME}(?:(?:${SIGN})\s*\\?)?\z`;

const ASSIGNMENT_LEAD = new RegExp(
  String.raw`^(?<name>[^\s"'\\:=]+)\\?["']?\s*(?<sign>${SIGN})(?<gap>\s*)(?<quote>\\?["'])?`,
);
const ENDS_IN_NAME = new RegExp(`(?:${NAME})$`, 'i');
const IS_PAGING = new RegExp(`^${PAGING}`, 'i');
const LONGEST_NAME = 24;

const SHORTEST_VALUE = 6;
/** Enough to tell a secret by, and little enough for the built-in engine. */
const SAMPLE_LENGTH = 64;
const WORD = /^[*_]{0,2}[a-z]{1,15}\W{0,3}$/i;
const PHRASE = /^[a-z/-]{1,19}\.?$/i;
const CODE = /^[{[(&]|^[a-z_]+(?:(?:\.[a-z_]+)*[([<]|(?:\.[a-z_]+)+\W{0,3}$)/i;
const STAND_IN =
  /^(?:\$\{|\{\{|\{\w+\}$|<|\*{3}|x{6}|\[(?:redacted|secret)|your[_-]|(?:null|true|false|none|undefined)\b|(?:string|required|optional|password|secret|token|hidden|redacted)$)/i;
const VARIABLE = /^\$[A-Z_]+\W?$/;

interface Assignment {
  name: string;
  sign: string;
  isQuoted: boolean;
  value: string;
}

function holdsSecret({ name, sign, isQuoted, value }: Assignment): boolean {
  if (value.length < SHORTEST_VALUE || IS_PAGING.test(name)) return false;
  if (STAND_IN.test(value) || VARIABLE.test(value) || (!isQuoted && CODE.test(value))) return false;
  if (sign !== ':') return true;
  // A colon also introduces prose, and a "token" is often just a word.
  const mayBeWord = !isQuoted || name.toLowerCase() === 'token';
  return !/\s/.test(value) && !(mayBeWord && WORD.test(value));
}

/** Only the value counts, so that JSON and settings files keep their shape when it is redacted. */
const reviewAssignment: Review = (match) => {
  const lead = ASSIGNMENT_LEAD.exec(match.toString('latin1'));
  if (!lead?.groups) return { counts: false, offset: match.length };
  const { name = '', sign = '', gap = '', quote } = lead.groups;
  const offset = lead[0].length;
  const value = match.toString('utf8', offset, offset + SAMPLE_LENGTH);
  const isQuoted = quote !== undefined;
  const isNextLine = !isQuoted && gap.includes('\n');
  return { counts: !isNextLine && holdsSecret({ name, sign, isQuoted, value }), offset };
};

const reviewBearer: Review = (match) => {
  const token = match.toString('latin1', 'bearer'.length, SAMPLE_LENGTH).trim();
  return { counts: !PHRASE.test(token) && !STAND_IN.test(token), offset: 0 };
};

/** Each of these shows when it runs into a window's edge, so none need fail closed on length alone. */
function shape(source: string, review?: Review): Pattern {
  return { ...compilePattern(source), isUnbounded: false, review };
}

export const SECRET_PATTERNS = [
  shape(VENDOR_KEYS),
  shape(PRIVATE_KEY),
  shape(BEARER_TOKEN, reviewBearer),
  { ...shape(`${ASSIGNMENT}|${CUT_ASSIGNMENT}`, reviewAssignment), source: ASSIGNMENT },
];

/** An object's member is an assignment too, though its name and value are never one text. */
export function isSecretMember(key: string, value: string): boolean {
  if (value.length < SHORTEST_VALUE) return false;
  const name = ENDS_IN_NAME.exec(key.slice(-LONGEST_NAME))?.[0];
  return (
    name !== undefined &&
    holdsSecret({ name, sign: ':', isQuoted: true, value: value.slice(0, SAMPLE_LENGTH) })
  );
}
