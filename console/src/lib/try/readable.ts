import { parseJson } from '../../../../core/json/parse.ts';
import { isObject, objectOrEmpty, textOrNothing } from '../../../../core/json/value.ts';
import { prettyJson } from '../format.ts';

/** A longer answer is shown as JSON, which can be cut short and downloaded. */
const LONGEST = 20_000;

function indentedIfJson(text: string): string {
  try {
    return /^\s*[[{]/.test(text) ? prettyJson(parseJson(text)) : text;
  } catch {
    return text;
  }
}

/** @returns an error's message, or the text of a result that holds nothing but text */
export function readableText(answer: unknown): string | undefined {
  const { content, message } = isObject(answer) ? answer : {};
  const texts = Array.isArray(content)
    ? content.map((item) => textOrNothing(objectOrEmpty(item).text))
    : [textOrNothing(message)];
  if (!texts.every((text) => text !== undefined) || texts.join().length > LONGEST) return undefined;
  return texts.map(indentedIfJson).join('\n\n');
}
