import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { type CallToolResult, createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';

interface Order {
  item: string;
  total_eur: number;
  status: 'shipped' | 'delivered' | 'refunded';
}

const orderId = z.string().describe('Such as A-1001');

function reply(value: unknown, isError = false): CallToolResult {
  return {
    content: [{ type: 'text', text: typeof value === 'string' ? value : JSON.stringify(value) }],
    isError,
  };
}

function shop(orders: Map<string, Order>): McpServer {
  const server = new McpServer({ name: 'sample-shop', version: '1.0.0' });
  const withOrder = (id: string, use: (order: Order) => unknown) => {
    const order = orders.get(id);
    return order ? reply(use(order)) : reply(`There is no order ${id}.`, true);
  };

  server.registerTool(
    'list_orders',
    { description: 'Lists all orders.', annotations: { readOnlyHint: true } },
    () => reply(Object.fromEntries(orders)),
  );
  server.registerTool(
    'get_order',
    {
      description: 'Shows one order.',
      inputSchema: z.object({ order_id: orderId }),
      annotations: { readOnlyHint: true },
    },
    ({ order_id }) => withOrder(order_id, (order) => order),
  );
  server.registerTool(
    'refund_order',
    {
      description: 'Pays the whole price of an order back to the customer.',
      inputSchema: z.object({ order_id: orderId, reason: z.string() }),
    },
    ({ order_id }) => withOrder(order_id, (order) => Object.assign(order, { status: 'refunded' })),
  );
  server.registerTool(
    'delete_order',
    {
      description: 'Deletes an order for good.',
      inputSchema: z.object({ order_id: orderId }),
      annotations: { destructiveHint: true },
    },
    ({ order_id }) => withOrder(order_id, () => ({ deleted: orders.delete(order_id) })),
  );
  return server;
}

/** A small MCP server with sample data, on loopback. @returns its address */
export async function startShopServer(stack: AsyncDisposableStack): Promise<string> {
  const orders = new Map<string, Order>([
    ['A-1001', { item: 'Desk lamp', total_eur: 49, status: 'delivered' }],
    ['A-1002', { item: 'Standing desk', total_eur: 420, status: 'shipped' }],
  ]);
  const handle = toNodeHandler(createMcpHandler(() => shop(orders)));
  const server = createServer((request, response) => void handle(request, response)).listen(
    0,
    '127.0.0.1',
  );
  await once(server, 'listening');
  stack.defer(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`;
}
