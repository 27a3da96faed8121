// What every client is sent to do: read, act, and do as Sluice's answers say until the action ran.
// errand.py is the same for the Python SDK.
const MAX_CALLS = 12;

/** @returns the next call, given the text of each answer so far; nothing once it is done */
export function nextCall(answers) {
  const last = answers.at(-1);
  if (last === undefined) return { name: 'shop__look', arguments: { order: 'A-1' } };
  if (last.includes('Refunded') || answers.length === MAX_CALLS) return undefined;
  const [, id] = /approval_id\W+([\w-]+)/.exec(last) ?? [];
  return id
    ? { name: 'sluice__wait_for_approval', arguments: { approval_id: id } }
    : { name: 'shop__refund', arguments: { order: 'A-1' } };
}

/** For clients with no model of their own. Both functions answer as the SDK's do. */
export async function runErrand({ listTools, callTool }) {
  const tools = (await listTools()).tools.map(({ name }) => name);
  const answers = [];
  for (let call; (call = nextCall(answers));) answers.push((await callTool(call)).content[0].text);
  return { tools, answers };
}
