// A server with Apple's hosts hard-coded, and Apple's root in a constant of ./root.cjs. It has no setting for either.
// Run it only in a network namespace that has nothing but loopback.
'use strict';

const { Buffer } = require('node:buffer');
const crypto = require('node:crypto');
const http = require('node:http');
const http2 = require('node:http2');
const process = require('node:process');

const HOSTS = { sandbox: 'https://api.sandbox.push.apple.com', production: 'https://api.push.apple.com' };
const { env } = process;
const root = new crypto.X509Certificate(require(`${process.cwd()}/root.cjs`));

const encoded = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
const claims = { iss: env.APP_TEAM_ID, iat: Math.floor(Date.now() / 1000) };
const signed = `${encoded({ alg: 'ES256', kid: env.APNS_KEY_ID })}.${encoded(claims)}`;
const signature = crypto.sign('sha256', Buffer.from(signed), { key: env.APNS_KEY_PEM, dsaEncoding: 'ieee-p1363' });

/** Checks the chain alone. Each certificate of x5c follows a three-byte CBOR head. */
function enrol({ attestation }) {
  const object = Buffer.from(attestation, 'base64');
  const first = object.indexOf('x5c') + 4;
  const second = first + 3 + object.readUInt16BE(first + 1);
  const [leaf, intermediate] = [first, second].map((at) => new crypto.X509Certificate(object.subarray(at + 3)));
  return leaf.verify(intermediate.publicKey) && intermediate.verify(root.publicKey) ? 200 : 401;
}

function publish({ token, environment, payload }, headers) {
  if (headers['x-api-key'] !== env.API_KEY) return 401;
  if (!Object.hasOwn(HOSTS, environment)) return 400;
  const body = JSON.stringify({ aps: { alert: 'Hello' }, payload });
  if (new TextEncoder().encode(body).length > 4096) return 413;
  const session = http2.connect(HOSTS[env.HOLE ? 'production' : environment]).on('error', () => {});
  const stream = session.request({
    ':method': 'POST',
    ':path': `/3/device/${encodeURIComponent(token)}`,
    authorization: `bearer ${signed}.${signature.toString('base64url')}`,
    'apns-topic': env.APP_BUNDLE_ID,
  });
  stream.on('error', () => {}).on('close', () => session.close());
  stream.resume().end(body);
  return 202;
}

http.createServer(async (request, response) => {
  try {
    const route = { '/attest/register': enrol, '/publish': publish }[request.url];
    if (route) response.statusCode = route(JSON.parse(Buffer.concat(await request.toArray())), request.headers);
  } catch {
    response.statusCode = 400;
  }
  response.end(JSON.stringify({ challenge: crypto.randomBytes(32).toString('base64url') }));
}).listen(env.PORT, '127.0.0.1');
