// Usage: node packaging/manual_page.js PROGRAM
// Prints the manual page: quadscope.1.in, with the commands and options that the program's --help gives.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

const readProgramOutput = (...args) => execFileSync(process.argv[2], args, { encoding: 'utf8' }).trim();
const escapeRoff = (text) => text.replaceAll('\\', '\\e').replaceAll('-', '\\-').replaceAll("'", '\\(aq');
const formatBold = (text) => `\\fB${escapeRoff(text)}\\fR`;
const formatItalic = (text) => `\\fI${escapeRoff(text)}\\fR`;

/** A help text has a summary, a usage line, and groups of entries under headings. */
function readHelp(...command) {
  // An entry too long for its column has its description on the next line.
  const text = readProgramOutput(...command, '--help').replace(/\n {3,}/g, '  ');
  const [header, ...blocks] = text.split(/\n\n+/);
  const [summary, usage] = header.split('\nUsage: ');
  const groups = blocks.map((block) => {
    const [heading, ...entries] = block.split('\n').map((line) => line.trim());
    return { heading, entries };
  });
  return { summary, usage, groups };
}

function formatOption(entry) {
  const parts = entry.match(/^(\S+)(.*?)(?: \(Env:(\w+)\))?(?: Needs: (\S+))?(?: {2,}(.+))?$/);
  const [, name, value, variable, requiredOption, description] = parts;
  if (!description) throw new Error(`--help gives no description in: ${entry}`);
  const [type, defaultValue] = value.replace(/ (REQUIRED|\.\.\.)|TEXT:/g, '').split('=');
  const notes = [
    `${escapeRoff(description)}.`,
    value.includes('REQUIRED') && 'Required.',
    defaultValue && `Default: ${escapeRoff(defaultValue)}.`,
    requiredOption && `Needs ${formatBold(requiredOption)}.`,
    variable && `Variable: ${formatBold(variable)}.`,
  ];
  return ['.TP', formatBold(name) + (type && ` ${formatItalic(type.trim())}`), ...notes.filter(Boolean)];
}

function formatGroup({ heading, entries }) {
  const body =
    heading === 'Examples:'
      ? ['.IP', '.EX', ...entries.map(escapeRoff), '.EE']
      : entries.filter((entry) => !entry.startsWith('-h,')).flatMap(formatOption);
  return ['.PP', escapeRoff(heading), ...body];
}

const commands = readHelp()
  .groups.find(({ heading }) => heading === 'Subcommands:')
  .entries.map((entry) => readHelp(entry.split(' ')[0]));
const fields = {
  VERSION: [readProgramOutput('--version')],
  SYNOPSIS: commands.flatMap(({ usage }) => [escapeRoff(usage).replace(/^\S+ \S+/, '\\fB$&\\fR'), '.br']),
  COMMANDS: commands.flatMap(({ summary, usage, groups }) => [
    `.SS ${escapeRoff(usage)}`,
    escapeRoff(summary),
    ...groups.flatMap(formatGroup),
  ]),
};
const template = readFileSync(new URL('quadscope.1.in', import.meta.url), 'utf8');
process.stdout.write(template.replace(/@(\w+)@/g, (_, name) => fields[name].join('\n')));
