// An OpenID Connect provider on loopback. Its own pages sign in any name, whose parts between dots are that person's groups.
// Arguments: the folder of the package oidc-provider, and the redirect URL. It prints its issuer.
import { createServer } from 'node:http';
import { pathToFileURL } from 'node:url';

const [folder, redirect] = process.argv.slice(2);
const { default: Provider } = await import(pathToFileURL(`${folder}/lib/index.js`));

const server = createServer().listen(0, '127.0.0.1', () => {
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const provider = new Provider(issuer, {
    clients: [{ client_id: 'smsgw', client_secret: 'a+b/c d', redirect_uris: [redirect] }],
    pkce: { required: () => true },
    claims: { email: ['email', 'email_verified'], groups: ['groups'] },
    cookies: { keys: ['for tests'] },
    findAccount: (_, id) => ({
      accountId: id,
      claims: () => ({ sub: id, email: `${id}@example.com`, email_verified: true, groups: id.split('.') }),
    }),
  });
  server.on('request', provider.callback());
  console.log(`issuer ${issuer}`);
});
