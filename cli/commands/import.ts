export async function importServers(
  _file: string,
  _options: { json?: boolean; apply?: boolean },
): Promise<void> {}
