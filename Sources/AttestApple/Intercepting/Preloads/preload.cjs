// Runs first in each Node process of a server that `attestcheck --intercept` has started. It leads outside hosts to the
// sink, and swaps Apple's roots for the test roots.
//
// A root is swapped where it is decoded or compiled, and not where a file is read. A bundler in the start command would
// otherwise copy the test root into its output.
// @ts-check
'use strict';

const { Buffer } = require('node:buffer');
const crypto = require('node:crypto');
const fs = require('node:fs');
const Module = require('node:module');
const net = require('node:net');
const tls = require('node:tls');

/**
 * @type {{host: string, port: number, caPEM: string, log: string,
 *   appleHosts: string[], exemptDomains: string[], nameOfAnyAddress: string,
 *   roots: {name: string, sha256: string, size: number, base64Start: string, testRoot: string}[]}}
 */
const settings = JSON.parse(fs.readFileSync(`${__dirname}/settings.json`, 'utf8'));
const decode = Buffer.from.bind(Buffer);
/** @type {Set<string>} */
const reported = new Set();

/** @param {string} deed */
function report(deed) {
  if (reported.has(deed)) return;
  reported.add(deed);
  try {
    fs.appendFileSync(settings.log, `Node ${deed}\n`);
  } catch {
    // A server that has dropped its privileges cannot write there, and must run all the same.
  }
}

/**
 * Replaces a function by one that `around` makes of it. Its own properties and its prototype stay.
 * @param {any} owner
 * @param {string} name
 * @param {(call: (args: any[]) => any, args: any[]) => any} around
 */
function wrap(owner, name, around) {
  owner[name] = new Proxy(owner[name], {
    apply: (original, self, args) => around((given) => Reflect.apply(original, self, given), args),
    construct: (original, args, target) => around((given) => Reflect.construct(original, given, target), args),
  });
}

/**
 * The test root that stands for these bytes, if they are one of Apple's roots.
 * @param {Uint8Array} der
 * @returns {Buffer | undefined}
 */
function testRootFor(der) {
  const root = settings.roots.find(({ size, sha256 }) => (
    size === der.length && sha256 === crypto.createHash('sha256').update(der).digest('hex')
  ));
  if (!root) return undefined;
  report(root.name);
  return decode(root.testRoot, 'base64');
}

/**
 * Swaps each of Apple's roots in a PEM text or in source code, where line breaks, escapes and quotes may divide it.
 * @param {string} text
 * @returns {string}
 */
function withTestRoots(text) {
  const gap = /(?:['"`]\s*[+,]\s*['"`]|\\[rn]|[\s\\])/g;
  return settings.roots.reduce((result, { base64Start, size }) => {
    if (!result.includes(base64Start)) return result;
    const rest = 4 * Math.ceil(size / 3) - base64Start.length;
    const whole = new RegExp(`${base64Start}(?:${gap.source}*[A-Za-z0-9+/=]){${rest}}`, 'g');
    return result.replace(whole, (found) => {
      const testRoot = testRootFor(decode(found.replace(gap, ''), 'base64'));
      return testRoot ? testRoot.toString('base64') : found;
    });
  }, text);
}

/**
 * @param {any} certificate PEM or DER, as a string or as bytes, alone or as the `key` of some options.
 * @returns {unknown}
 */
function swapped(certificate) {
  if (typeof certificate === 'string') return withTestRoots(certificate);
  if (certificate?.key) return { ...certificate, key: swapped(certificate.key) };
  if (!(certificate instanceof Uint8Array)) return certificate;
  return testRootFor(certificate) || decode(withTestRoots(decode(certificate).toString('latin1')), 'latin1');
}

function swapRoots() {
  /** @type {[unknown, string, number][]} Each function that takes a certificate, and as which argument. */
  const readers = [
    [crypto, 'X509Certificate', 0], [crypto, 'createPublicKey', 0], [crypto, 'verify', 2],
    [crypto.Verify.prototype, 'verify', 0],
  ];
  for (const [owner, name, place] of readers) {
    wrap(owner, name, (call, args) => call(args.map((each, index) => (index === place ? swapped(each) : each))));
  }
  // Libraries that parse certificates in JavaScript.
  wrap(Buffer, 'from', (call, args) => {
    const bytes = call(args);
    return (args[1] === 'base64' && testRootFor(bytes)) || bytes;
  });
  wrap(globalThis, 'atob', (call, args) => {
    const text = call(args);
    const testRoot = testRootFor(decode(text, 'latin1'));
    return testRoot ? testRoot.toString('latin1') : text;
  });
  // Those with a base64 decoder of their own, for a constant in a CommonJS module.
  wrap(Module.prototype, '_compile', (call, [source, ...rest]) => call([withTestRoots(source), ...rest]));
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
swapRoots();
Module.syncBuiltinESMExports();
report('loaded');
