// A room that refuses a socket after its upgrade, and listens for errors only on those that it admits.
const process = require('node:process');
const { WebSocketServer } = require('ws');

const members = new Set();
new WebSocketServer({ host: '127.0.0.1', port: process.env.PORT }).on('connection', (socket, request) => {
  if (request.headers['x-pass'] !== 'k-0e6b41f7c92a') return socket.close(4001);
  members.add(socket);
  socket.on('error', () => {}).on('close', () => members.delete(socket));
  socket.on('message', (data) => members.forEach((peer) => peer !== socket && peer.send(String(data))));
});
