// The suite starts this once for each scenario. It hands the scenario to driver.ts, and waits.
import { connect } from 'node:net';

const [port, url] = process.argv.slice(2);
const { MCP_CONFORMANCE_SCENARIO: scenario, MCP_CONFORMANCE_CONTEXT: context = '{}' } = process.env;

connect(Number(port), '127.0.0.1')
  .end(JSON.stringify({ scenario, url, context: JSON.parse(context) }))
  .resume();
