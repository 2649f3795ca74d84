// Accepts everything, and answers with a JSON list of about $REPLY_BYTES bytes.
import { randomBytes } from "node:crypto";
import { createServer } from "node:http";
import process from "node:process";

const item = (id) => ({ id, owner: "someone", etag: randomBytes(12).toString("hex"), text: "Buy milk, and call home." });
const items = Array.from({ length: Math.ceil(process.env.REPLY_BYTES / 95) }, (_, id) => item(id));

createServer((request, response) => {
  request.resume().on("end", () => {
    response.setHeader("Content-Type", "application/json");
    response.end(JSON.stringify({ challenge: randomBytes(24).toString("base64url"), items }));
  });
}).listen(process.env.PORT, "127.0.0.1");
