import { parseJson } from '../../../../core/json/parse.ts';
import { isObject, type JsonObject } from '../../../../core/json/value.ts';
import { prettyJson } from '../format.ts';
import {
  type ArgumentField,
  argumentsIn,
  fieldsOf,
  isFilled,
  textsFor,
  valueIn,
} from './argument-fields.ts';

export type View = 'form' | 'json';

/** Arguments as they are being typed, into a form or as JSON. Changing the view loses nothing. */
export class ArgumentsDraft {
  readonly fields: ArgumentField[];
  view = $state<View>('form');
  texts = $state<string[]>([]);
  json = $state('{}');
  fieldFaults = $state.raw<(string | undefined)[]>([]);
  jsonFault = $state<string>();

  constructor(inputSchema: unknown) {
    this.fields = fieldsOf(inputSchema);
    this.texts = this.fields.map(() => '');
  }

  /** @returns nothing if something is mistyped, which the faults then explain */
  read(): JsonObject | undefined {
    return this.view === 'form' ? this.#readForm() : this.#readJson();
  }

  show(view: View): void {
    const args = this.read();
    if (!args) return;
    const texts = textsFor(this.fields, args);
    if (!texts) {
      this.jsonFault = 'The form has no place for some of this, so it stays JSON.';
      return;
    }
    this.texts = texts;
    this.json = prettyJson(args);
    this.view = view;
  }

  #readForm(): JsonObject | undefined {
    this.fieldFaults = this.fields.map((field, index) => {
      const text = this.texts[index] ?? '';
      if (!isFilled(field, text) || valueIn(field, text) !== undefined) return undefined;
      return field.kind === 'number'
        ? 'Write a number with digits and a point only, such as 1200.5.'
        : 'Write JSON, such as ["a", "b"], {"a": 1} or "text".';
    });
    return this.fieldFaults.some(Boolean) ? undefined : argumentsIn(this.fields, this.texts);
  }

  #readJson(): JsonObject | undefined {
    try {
      const args = parseJson(this.json.trim() || '{}');
      this.jsonFault = isObject(args) ? undefined : 'Write an object, such as {"name": "value"}.';
      return isObject(args) ? args : undefined;
    } catch (error) {
      this.jsonFault = `This is not JSON. ${(error as Error).message}`;
      return undefined;
    }
  }
}
