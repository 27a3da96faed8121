import { z } from 'zod';
import {
  createDocument,
  type ZodOpenApiOperationObject,
  type ZodOpenApiPathsObject,
} from 'zod-openapi';
import { SLUICE_INFO } from '../../core/protocol/messages.ts';
import { routes } from '../contract/index.ts';
import { problem, type Route } from '../contract/route.ts';

export function describeApi(): object {
  const paths: ZodOpenApiPathsObject = {};
  for (const [key, route] of Object.entries<Route>(routes)) {
    const [method = '', path = ''] = key.split(' ');
    paths[path] = { ...paths[path], [method.toLowerCase()]: describeRoute(path, route) };
  }
  return createDocument({
    openapi: '3.1.0',
    info: { title: 'Sluice admin API', version: SLUICE_INFO.version },
    security: [{ bearer: [] }],
    components: {
      securitySchemes: {
        bearer: {
          type: 'http',
          scheme: 'bearer',
          description:
            "A person's API token, or SLUICE_ADMIN_TOKEN. The console's session cookie works too.",
        },
      },
    },
    paths,
  });
}

function describeRoute(path: string, route: Route): ZodOpenApiOperationObject {
  const params = [...path.matchAll(/\{(\w+)\}/g)].map(
    ([, name = '']) => [name, z.string()] as const,
  );
  const content = route.reply
    ? { 'application/json': { schema: route.reply } }
    : route.streams && { [route.streams]: { schema: z.string() } };
  return {
    summary: route.summary,
    ...(route.access === 'open'
      ? { security: [] }
      : { 'x-permission': route.access, 'x-scoped': route.scoped }),
    requestParams: {
      path: z.object(Object.fromEntries(params)),
      ...(route.query && { query: route.query }),
    },
    requestBody: route.body && {
      required: true,
      content: { 'application/json': { schema: route.body } },
    },
    responses: {
      [route.status ?? (content ? 200 : 204)]: { description: 'Done', ...(content && { content }) },
      default: {
        description: 'Not done',
        content: { 'application/problem+json': { schema: problem } },
      },
    },
  };
}
