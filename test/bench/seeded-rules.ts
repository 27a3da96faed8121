import { rule } from '../rules/engine.ts';
import { seededRandom, seededText } from './scenario.ts';

/** `secrets: true`, then patterns of the kinds that people write, around words from the seed. */
export function seededRules(count) {
  const words = seededText(4_000, seededRandom()).match(/\w{6,}/g);
  const shapes = [
    (word) => ['redact', String.raw`\b${word.toUpperCase()}-[0-9]{6,12}\b`],
    (word) => ['block', String.raw`(?i)drop\s{1,20}${word}`],
    (word) => ['redact', String.raw`[\w.]{1,64}@${word}\.example`],
    (word) => ['detect', String.raw`(?i)\b${word}.{0,40}confidential`],
    () => ['redact', String.raw`\b[0-9]{13,19}\b`],
  ];
  return Array.from({ length: count }, (_, index) => {
    if (index === 0) return rule(`secrets-${count}`, 'redact', { secrets: true });
    const [action, regex] = shapes[index % shapes.length](words[index]);
    return rule(`rule-${count}-${index}`, action, { regex });
  });
}
