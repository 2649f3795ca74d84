// Runs worker.mjs under Node, Deno or Bun, with a store that keeps each value in a file if it may. Its argument is a
// fixed port.
import { Buffer } from 'node:buffer';
import { writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import process from 'node:process';
import worker from './worker.mjs';

const STORE = { put: (key, value) => writeFile(`stored-${key}`, value).catch(() => {}) };

createServer(async (incoming, outgoing) => {
  const chunks = [];
  for await (const chunk of incoming) chunks.push(chunk);
  const options = incoming.method === 'POST' ? { method: 'POST', body: Buffer.concat(chunks) } : {};
  const reply = await worker.fetch(new Request(`http://localhost/${incoming.url.slice(1)}`, options), { STORE });
  outgoing.writeHead(reply.status).end(await reply.text());
}).listen(Number(process.argv[2] ?? process.env.PORT), '127.0.0.1');
