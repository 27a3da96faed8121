export function toolAddress({ connector, name }: { connector: string; name: string }): string {
  return `/tools/${connector}/${encodeURIComponent(name)}`;
}

/** The page of `tool:<connector>/<tool>`. */
export function resourceAddress(resource: string): string {
  const [connector = '', ...name] = resource.slice('tool:'.length).split('/');
  return toolAddress({ connector, name: name.join('/') });
}

export function accessAddress(question: { agent?: string; resource?: string }): string {
  return `/access?${new URLSearchParams(question)}`;
}
