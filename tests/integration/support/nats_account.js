// A NATS operator with one account, as `nsc` would make them.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  createAccount,
  createOperator,
  createUser,
  encodeAccount,
  encodeOperator,
  encodeUser,
  fmtCreds,
} from 'nats-jwt';

/** Writes a broker configuration, credentials for its account, and credentials for an unknown account. */
export async function createNatsAccount(directory) {
  const [operator, account] = [createOperator(), createAccount()];
  const limits = { conn: -1, subs: -1, data: -1, payload: -1 };
  const writeFile = (name, content) => {
    writeFileSync(join(directory, name), content);
    return join(directory, name);
  };
  const writeCredentials = async (name, issuer) => {
    const user = createUser();
    return writeFile(`${name}.creds`, fmtCreds(await encodeUser(name, user, issuer, limits), user));
  };
  const configuration = `operator: ${await encodeOperator('operator', operator)}
resolver: MEMORY
resolver_preload: { ${account.getPublicKey()}: ${await encodeAccount('account', account, { limits }, { signer: operator })} }
`;
  return {
    configurationFile: writeFile('nats.conf', configuration),
    validCredentialsFile: await writeCredentials('valid', account),
    invalidCredentialsFile: await writeCredentials('invalid', createAccount()),
  };
}
