// A certified OpenID provider, whose sign-in page asks for no password.
// node provider.mjs NODE_MODULES ISSUER PKI REDIRECT_URI CLIENT_SECRET
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { text } from "node:stream/consumers";

const [modules, issuer, pki, redirect, secret] = process.argv.slice(2);
const { default: Provider } = await import(`${modules}/oidc-provider/lib/index.js`);
const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });

// An account's name says what is special about it.
const claimsOf = (name) => ({
  sub: name,
  email: `${name}@example.com`,
  email_verified: name !== "unverified",
  groups: [name, ...Array.from({ length: name === "many-groups" ? 120 : 0 }, () => randomUUID())],
});

const provider = new Provider(issuer, {
  clients: [{ client_id: "agentguard-console", client_secret: secret, redirect_uris: [redirect] }],
  jwks: { keys: [{ ...privateKey.export({ format: "jwk" }), kid: randomUUID() }] },
  cookies: { keys: [randomUUID()] },
  pkce: { required: () => true },
  claims: { email: ["email", "email_verified"], groups: ["groups"] },
  conformIdTokenClaims: false,
  findAccount: (_, accountId) => ({ accountId, claims: () => claimsOf(accountId) }),
  features: { devInteractions: { enabled: false } },
  ttl: { IdToken: (_, token) => (token.available.sub === "short-lived" ? 15 : 3600) },
});

async function interact(request, response) {
  const { params } = await provider.interactionDetails(request, response);
  if (request.method === "GET") {
    response.setHeader("Content-Type", "text/html");
    return response.end('<form method="post"><label>Account <input name="account"></label></form>');
  }
  const accountId = new URLSearchParams(await text(request)).get("account");
  if (accountId === "refused") {
    const result = { error: "access_denied", error_description: "<b>Not on the team</b>" };
    return provider.interactionFinished(request, response, result);
  }
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  const result = { login: { accountId }, consent: { grantId: await grant.save() } };
  return provider.interactionFinished(request, response, result);
}

const serve = provider.callback();
const tls = { key: readFileSync(`${pki}/issuer.key`), cert: readFileSync(`${pki}/issuer.crt`) };
const { hostname, port } = new URL(issuer);
createServer(tls, (request, response) =>
  (request.url.startsWith("/interaction/") ? interact : serve)(request, response),
).listen(port, hostname, () => console.log("listening"));
