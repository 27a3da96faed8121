export function toolAddress({ connector, name }: { connector: string; name: string }): string {
  return `/tools/${connector}/${encodeURIComponent(name)}`;
}

export function accessAddress(question: { agent?: string; resource?: string }): string {
  return `/access?${new URLSearchParams(question)}`;
}
