/** Names and messages can come from servers, which must not steer a terminal or forge a line. */
export function print(lines: string[], stream: NodeJS.WriteStream = process.stdout): void {
  const escape = (character: string) => `\\u{${character.codePointAt(0)?.toString(16)}}`;
  stream.write(lines.map((line) => `${line.replaceAll(/[\p{Cc}\p{Cf}]/gu, escape)}\n`).join(''));
}
