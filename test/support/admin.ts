let made = 0;

/** A name that no other test in this file has used. */
export function uniqueName(stem) {
  return `${stem}-${++made}`;
}

/**
 * The admin API, with a bearer token or with headers such as a cookie. `get`, `post` and the like
 * throw unless they succeed.
 */
export function adminClient(url, token) {
  const credential = typeof token === 'string' ? { authorization: `Bearer ${token}` } : token;
  async function request(method, path, body) {
    const response = await fetch(url + path, {
      method,
      headers: { ...credential, 'content-type': 'application/json' },
      body: body === undefined ? undefined : JSON.stringify(body),
    });
    const text = await response.text();
    return {
      status: response.status,
      headers: response.headers,
      text,
      body: text ? JSON.parse(text) : undefined,
    };
  }

  const succeed = (method) => async (path, body) => {
    const reply = await request(method, path, body);
    if (reply.status >= 300) throw new Error(`${method} ${path}: ${reply.status} ${reply.text}`);
    return reply.body;
  };
  const post = succeed('POST');

  return {
    request,
    get: succeed('GET'),
    post,
    put: succeed('PUT'),
    patch: succeed('PATCH'),
    delete: succeed('DELETE'),

    addConnector: (upstream, fields) =>
      post('/api/connectors', {
        name: uniqueName('server'),
        url: upstream.url,
        accept_risk: true,
        ...fields,
      }),

    /** An agent in a new team, both granted `resources`. It does not wait for approvals. */
    async addAgent(resources, fields) {
      const team = await post('/api/teams', {
        id: uniqueName('team'),
        name: 'Team',
        allowance: resources,
      });
      return post('/api/agents', {
        name: uniqueName('agent'),
        team: team.id,
        policy: ['*'],
        approval_wait_s: 0,
        ...fields,
      });
    },

    decide: (id, decision) => post(`/api/approvals/${id}/decision`, { decision }),
  };
}
