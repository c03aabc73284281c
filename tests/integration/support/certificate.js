import { execFileSync } from 'node:child_process';

/** Writes a self-signed certificate for `subjectAltNames`, and its key, into `directory`. */
export function createCertificate(directory, subjectAltNames = 'IP:127.0.0.1') {
  const [certificateFile, keyFile] = [`${directory}/certificate.pem`, `${directory}/key.pem`];
  const requestArgs = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=quadscope';
  const extensionArgs = ['-addext', `subjectAltName=${subjectAltNames}`];
  execFileSync('openssl', [...requestArgs.split(' '), ...extensionArgs, '-keyout', keyFile, '-out', certificateFile], {
    stdio: 'ignore',
  });
  return { certificateFile, keyFile };
}
