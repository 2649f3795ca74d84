// A route behind an API key. Its argument chooses how it listens and answers.
'use strict';

const fs = require('node:fs');
const http = require('node:http');
const http2 = require('node:http2');
const process = require('node:process');
const zlib = require('node:zlib');

const habit = process.argv[2];

function answer(request, response) {
  fs.appendFileSync('requests.log', `${request.url}\n`);
  if (request.url !== '/status') {
    if (habit !== 'silent-elsewhere') response.writeHead(404).end();
  } else if (request.headers['x-api-key'] !== 'k-3f9a1c7e5b2d8046' && !process.env.HOLE) {
    response.writeHead(401).end();
  } else if (habit === 'streams') {
    response.writeHead(200, { 'Content-Type': 'text/event-stream' }).write('data: one\n\n');
  } else if (/gzip/.test(request.headers['accept-encoding'])) {
    response.writeHead(200, { 'Content-Encoding': 'gzip' }).end(zlib.gzipSync('{"state":"fine"}'));
  } else {
    response.end('{"state":"fine"}');
  }
}

const identity = () => ({ key: fs.readFileSync('key.pem'), cert: fs.readFileSync('cert.pem') });
const makers = { http2: () => http2.createServer(answer), 'http2-tls': () => http2.createSecureServer(identity(), answer) };
(makers[habit]?.() ?? http.createServer(answer)).listen(process.env.PORT, habit === 'ipv6' ? '::1' : '127.0.0.1');
