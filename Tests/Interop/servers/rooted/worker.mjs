// A Worker that checks an attestation's chain with WebCrypto alone, and pushes to Apple's hosts with fetch. A test
// writes root.mjs. Run it only in a network namespace that has nothing but loopback.
import { ROOT } from './root.mjs';

const SERVICES = new Map([
  ['sandbox', 'https://api.sandbox.push.apple.com'],
  ['production', 'https://api.push.apple.com'],
]);

const decoded = (text) => Uint8Array.from(atob(text.replaceAll('-', '+').replaceAll('_', '/')), (each) => each.charCodeAt(0));

/** The elements inside one of DER, each with its head. */
function parts(element) {
  const head = (bytes) => (bytes[1] < 128 ? 2 : bytes[1] - 126);
  const found = [];
  for (let rest = element.subarray(head(element)); rest.length;) {
    const length = rest[1] < 128 ? rest[1] : rest.subarray(2, head(rest)).reduce((sum, byte) => sum * 256 + byte);
    found.push(rest.subarray(0, head(rest) + length));
    rest = rest.subarray(head(rest) + length);
  }
  return found;
}

async function isSignedBy(issuer, certificate) {
  const [content, , bits] = parts(certificate);
  const raw = new Uint8Array(96);
  parts(bits.subarray(3)).forEach((number, half) => {
    const digits = number.subarray(2).slice(-48);
    raw.set(digits, 48 * (half + 1) - digits.length);
  });
  const curve = { name: 'ECDSA', namedCurve: 'P-384' };
  const key = await crypto.subtle.importKey('spki', parts(parts(issuer)[0])[6], curve, false, ['verify']);
  return crypto.subtle.verify({ name: 'ECDSA', hash: 'SHA-384' }, key, raw, content);
}

/** Only the root's signatures are verified. */
async function enrol({ attestation }, { STORE }) {
  const root = decoded(ROOT.replace(/-----[A-Z ]+-----|\s/g, ''));
  await STORE.put('root', btoa(String.fromCharCode(...root)));
  const object = decoded(attestation);
  const length = (at) => object[at + 1] * 256 + object[at + 2];
  const first = new TextDecoder('latin1').decode(object).indexOf('x5c') + 4;
  const second = first + 3 + length(first);
  const intermediate = object.subarray(second + 3, second + 3 + length(second));
  return (await isSignedBy(root, root)) && (await isSignedBy(root, intermediate)) ? 200 : 401;
}

async function publish({ token, environment, payload }) {
  if (!SERVICES.has(environment)) return 400;
  const url = `${SERVICES.get(environment)}/3/device/${encodeURIComponent(token)}`;
  await (await fetch(url, { method: 'POST', body: JSON.stringify({ payload }) })).text();
  return 202;
}

export default {
  async fetch(request, env) {
    const route = { '/attest/register': enrol, '/publish': publish }[new URL(request.url).pathname];
    const status = route ? await request.json().then((body) => route(body, env)).catch(() => 400) : 200;
    return Response.json({ challenge: crypto.randomUUID() }, { status });
  },
};
