// Does an Ingress controller's job: ends TLS, and sends each request to the next pod.
// node ingress.mjs PKI PORT POD_ADDRESS...
import { readFileSync } from "node:fs";
import { request as forward } from "node:http";
import { createServer } from "node:https";
import { pipeline } from "node:stream";

const [pki, port, ...pods] = process.argv.slice(2);
const tls = { key: readFileSync(`${pki}/issuer.key`), cert: readFileSync(`${pki}/issuer.crt`) };
let turn = 0;

createServer(tls, (request, response) => {
  const { url: path, method, headers } = request;
  const host = pods[turn++ % pods.length];
  const sent = forward({ host, port: 8080, path, method, headers, agent: false }, (answer) => {
    response.writeHead(answer.statusCode, { ...answer.headers, "x-pod": host });
    pipeline(answer, response, () => {});
  });
  sent.on("error", () => response.destroy());
  request.pipe(sent);
}).listen(port, "127.0.0.1", () => console.log("listening"));
