// People say "ticket" and "get rid of" where tools say "issue" and "delete".
import { termsOf } from './terms.ts';

/** What people say, then the words that tools use for it. */
const GLOSSARY = `
what, which, who, when, where, show, see, view, display, tell me, check, look at: get list read search
get, fetch, retrieve, read, grab, open, pull up, load, details: get fetch retrieve read show
find, look up, look for, search, locate, where, query, filter: search find query list
all, every, list, which, browse, overview: list all
create, make, new, add, set up, start, open, file, raise, report, write, draft, spin up: create add save write
update, change, edit, modify, fix, correct, set, rename, replace, rewrite, adjust, mark: update edit save write patch
delete, remove, erase, drop, get rid, forget, clear, wipe, purge, destroy, throw away, trash: delete remove drop
send, post, tell, notify, announce, say, ping, dm: post send message
reply, answer, respond, comment, feedback, remark, leave note: comment reply
copy, clone, duplicate: duplicate fork copy
move, rename, relocate, transfer: move rename
run, execute, invoke, evaluate: execute run evaluate
insert, load, import, store, put, save, append: insert write add
download, export, dump, grab: download export
attach, upload: attachment upload
give, hand, assign, reassign, delegate: assign assignee
done, close, reopen, resolve, in progress, mark, finish, complete: transition status state
approve, look over, request changes, sign off: review
ship, deploy, publish, roll out, release: deploy release
stop, suspend, pause, halt: pause stop
resume, unpause, bring back, revive, recover: restore
undo, revert, roll back, unstage, discard: reset
switch, check out: checkout switch
stage: add stage
up to date, sync, refresh: update
follow, watch, subscribe, unsubscribe: watcher subscribe
link, relate, block, depend, connect: link relation dependency
how many, number of, count, tally: count
sum, plus, total, add up: sum
group, average, total, per, breakdown: aggregate
big, large, size, space, disk usage: size storage stats
slow, performance, speed up, faster: explain performance index
remember, memorize, recall, forget, know, memory: memory observation entity knowledge
ticket, bug, task, story, defect, incident: issue
pr, prs, merge request: pull request
repo, codebase: repository repo
repository: repo
folder, dir: directory
database, db: database db
mongo: mongodb
postgres, select, sql: sql postgres
k8s: kubernetes
row, record, entry, document: document record row
column, field, property, attribute, structure, shape: field column property schema
column, alter, schema change: migration
people, person, member, teammate, colleague, everyone, who, someone: user member
access, permission, contributor: collaborator permission
who am i, logged in, signed in, my account, my profile, myself: me self whoami authenticated
org, company, workspace: organization
docs, documentation, manual, guide, how, tutorial, reference: docs documentation
example, snippet: sample example
history, recent, past, earlier, catch up, said, timeline: history log
changed, changes, difference, compare: diff changelog
newest, latest, last, most recent: latest
version: release version
hours, time spent, spent, timesheet: worklog
error, crash, exception, failure, broken, stack trace: error issue exception
why, root cause, diagnose, investigate: analyze explain
picture, photo, image, capture, screenshot: screenshot image
web, site, website, web page, webpage, browser, button, javascript: browser
go to, visit, url: navigate url
dropdown, pick, choose, menu: select option
enter, type, fill: type fill
popup, alert, modal: dialog
width, height, viewport, window: resize
chat, conversation, room: channel message
emoji, thumbs up, react: reaction
email, mail, inbox: email mail message
meeting, appointment, calendar, schedule: meeting event calendar
money back, reimburse, pay back: refund
bill, invoice, charge, payment, subscription: invoice payment charge
price, pricing, how much, cost: cost price
client, customer: customer
helpdesk, help desk, support: service desk
iteration, sprint, cycle: sprint cycle
tag, label: tag label
secret, token, credential: key token
zip, compress: gzip compress
env, environment: env environment
metadata, info, modified: info metadata
content, text, inside: content text
`;

/** Things that a request names by example. */
const SHAPES: [shape: RegExp, word: string][] = [
  [/https?:\/\/\S+|\b[\w-]+\.(?:com|org|net|io|dev)\b\S*/g, 'url'],
  [/[\w*-]*\.[a-z][a-z\d]{0,3}\b/g, 'file'],
  [/\b[A-Z]{2,10}-\d+\b/g, 'ticket'],
  [/(?<!\w)#[a-z][\w-]*/g, 'channel'],
];

/** Words that say something only through the glossary. */
const FILLERS = new Set(termsOf('what which who when where why how i me my many much up out'));
const LONGEST_PHRASE = 3;
const RELATED_WEIGHT = 0.75;

const relatedTo = new Map<string, string[]>();
for (const line of GLOSSARY.trim().split('\n')) {
  const [said = '', meant = ''] = line.split(':');
  for (const phrase of said.split(',')) {
    const key = termsOf(phrase).join(' ');
    relatedTo.set(key, [...(relatedTo.get(key) ?? []), ...termsOf(meant)]);
  }
}

/** One thing that a request says: the terms that can stand for it, and how well each does. */
export type Concept = Map<string, number>;

export function conceptsOf(query: string): Concept[] {
  const plain = SHAPES.reduce((text, [shape, word]) => text.replace(shape, ` ${word} `), query);
  const terms = termsOf(plain);
  const concepts = new Map<string, Concept>();
  for (const [at, term] of terms.entries()) {
    for (let length = 1; length <= Math.min(LONGEST_PHRASE, terms.length - at); length++) {
      const phrase = terms.slice(at, at + length).join(' ');
      const concept = new Map(relatedTo.get(phrase)?.map((one) => [one, RELATED_WEIGHT]));
      if (length === 1 && !FILLERS.has(term)) concept.set(term, 1);
      if (concept.size > 0) concepts.set(phrase, concept);
    }
  }
  // A tool's own name, as in `listIssues`, is also the words that it is made of.
  for (const name of plain.match(/\b\p{Ll}+\p{Lu}\w+/gu) ?? [])
    for (const term of termsOf(name, true)) concepts.set(term, new Map([[term, 1]]));
  return [...concepts.values()];
}
