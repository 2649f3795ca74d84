// Runs first in each Node, Deno or Bun process of a server that `attestcheck --intercept` has started. It leads outside
// hosts to the sink, and has the test roots' keys stand in for Apple's.
//
// A key is replaced only where a signature is verified. So the server never holds a test root as data, which a store or
// a build step could write out.
// @ts-check
'use strict';

const { Buffer } = require('node:buffer');
const crypto = require('node:crypto');
const fs = require('node:fs');
const Module = require('node:module');
const net = require('node:net');
const process = require('node:process');
const tls = require('node:tls');

/** @typedef {{name: string, point: string, twinKey: string}} Root */

/**
 * @type {{host: string, port: number, caPEM: string, log: string,
 *   appleHosts: string[], exemptDomains: string[], nameOfAnyAddress: string, roots: Root[]}}
 */
const settings = JSON.parse(Buffer.from("SETTINGS", 'base64').toString());
const runtime = ['Deno', 'Bun'].find((name) => name.toLowerCase() in process.versions) ?? 'Node';
/** @type {Set<string>} */
const reported = new Set();

/** @param {string} deed */
function report(deed) {
  if (reported.has(deed)) return;
  reported.add(deed);
  try {
    fs.appendFileSync(settings.log, `${runtime} ${deed}\n`);
  } catch {
    // A server that may not write there must run all the same.
  }
}

/**
 * Replaces a function by one that `around` makes of it. Its own properties and its prototype stay.
 * @param {any} owner
 * @param {string} name
 * @param {(call: (args: any[]) => any, args: any[], self: any) => any} around
 */
function wrap(owner, name, around) {
  owner[name] = new Proxy(owner[name], {
    apply: (original, self, args) => around((given) => Reflect.apply(original, self, given), args, self),
  });
}

/**
 * The root of Apple's whose key is in these bytes.
 * @param {any} data
 * @returns {Root | undefined}
 */
function rootIn(data) {
  const view = data instanceof ArrayBuffer ? new Uint8Array(data) : data;
  if (!ArrayBuffer.isView(view)) return undefined;
  const bytes = Buffer.from(view.buffer, view.byteOffset, view.byteLength);
  // A compressed key has only x.
  return settings.roots.find(({ point }) => bytes.includes(Buffer.from(point, 'base64').subarray(1, 49)));
}

/**
 * Whether the twin is to verify in this root's place. A root's own certificate still has Apple's signature.
 * @param {Root | undefined} root
 * @param {unknown} signed
 * @returns {root is Root}
 */
function isReplaced(root, signed) {
  if (!root || rootIn(signed) === root) return false;
  report(root.name);
  return true;
}

/**
 * @param {any} key In any form that node:crypto takes, alone or as the `key` of some options.
 * @param {unknown} signed
 * @returns {unknown}
 */
function keyToVerifyWith(key, signed) {
  let root;
  try {
    const inner = key?.key ?? key;
    const parsed = inner.export ? inner : inner.usages ? crypto.KeyObject.from(inner) : crypto.createPublicKey(key);
    root = rootIn(parsed.export({ type: 'spki', format: 'der' }));
  } catch {
    // What is no public key is for the original to judge.
  }
  if (!isReplaced(root, signed)) return key;
  const twin = crypto.createPublicKey({ key: Buffer.from(root.twinKey, 'base64'), type: 'spki', format: 'der' });
  return key.dsaEncoding ? { key: twin, dsaEncoding: key.dsaEncoding } : twin;
}

function replaceInNodeCrypto() {
  wrap(crypto.X509Certificate.prototype, 'verify', (call, [key], self) => call([keyToVerifyWith(key, self.raw)]));
  wrap(crypto, 'verify', (call, [digest, data, key, ...rest]) => call([digest, data, keyToVerifyWith(key, data), ...rest]));
  /** @type {WeakMap<object, unknown>} */
  const latestData = new WeakMap();
  wrap(crypto.Verify.prototype, 'update', (call, args, self) => {
    latestData.set(self, args[0]);
    return call(args);
  });
  wrap(crypto.Verify.prototype, 'verify', (call, [key, ...rest], self) => (
    call([keyToVerifyWith(key, latestData.get(self)), ...rest])
  ));
}

function replaceInWebCrypto() {
  const prototype = Object.getPrototypeOf(crypto.webcrypto.subtle);
  const { importKey } = prototype;
  /** @type {WeakMap<object, Root | undefined>} A key may not be exportable, so it is known from its import. */
  const roots = new WeakMap();
  wrap(prototype, 'importKey', async (call, args) => {
    const root = rootIn(typeof args[1]?.x === 'string' ? Buffer.from(args[1].x, 'base64') : args[1]);
    const key = await call(args);
    roots.set(key, root);
    return key;
  });
  wrap(prototype, 'verify', async (call, args, self) => {
    const [algorithm, key, signature, data] = args;
    const root = roots.get(key);
    if (!isReplaced(root, data)) return call(args);
    const twin = await importKey.call(self, 'spki', Buffer.from(root.twinKey, 'base64'), key.algorithm, false, ['verify']);
    return call([algorithm, twin, signature, data]);
  });
}

/**
 * Whether a host is neither loopback nor in NO_PROXY. Apple's are outside whatever that says.
 * @param {string} name
 * @returns {boolean}
 */
function isOutside(name) {
  const host = name.toLowerCase().replace(/\.$/, '');
  if (settings.appleHosts.includes(host)) return true;
  if (/^(::1?|0\.0\.0\.0|(::ffff:)?127\.[\d.]+)$/.test(host)) return false;
  return !settings.exemptDomains.some((domain) => !domain || `.${host}`.endsWith(`.${domain}`));
}

/**
 * The arguments of `connect`, led to the sink if they name an outside host, at the port of HTTPS or APNs' other one.
 * @param {any[]} args `(options)`, `(port, host)` or `(port, host, options)`, and perhaps a callback.
 * @returns {any[]}
 */
function redirected(args) {
  // Node passes its own calls on as one array.
  const given = Array.isArray(args[0]) ? args[0] : args;
  const options = Object.assign({}, ...given.filter((each) => typeof each === 'object'));
  const host = options.host || (typeof given[1] === 'string' && given[1]) || 'localhost';
  const name = options.servername || host;
  const isHTTPS = [443, 2197].includes(Number(options.port ?? given[0]));
  if (!isHTTPS || !isOutside(host) || !isOutside(name)) return args;
  const servername = net.isIP(name) ? settings.nameOfAnyAddress : name;
  const sink = { host: settings.host, port: settings.port, servername, ca: settings.caPEM };
  return [{ ...options, ...sink, secureContext: undefined }, ...given.filter((each) => typeof each === 'function')];
}

wrap(tls, 'connect', (call, args) => call(redirected(args)));
wrap(net.Socket.prototype, 'connect', (call, args) => call(redirected(args)));
replaceInNodeCrypto();
replaceInWebCrypto();
// Some releases of Deno die of this, and none needs it.
if (runtime === 'Node') Module.syncBuiltinESMExports();
report('loaded');
