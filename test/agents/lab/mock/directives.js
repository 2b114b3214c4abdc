// A test scripts the model's turn with directives in the prompt. Values are URL-encoded, and "+" is a space.
//
//   ~say=TEXT    reply with TEXT (default "ok")
//   ~then=TEXT   reply with TEXT after the result of this prompt's tool call (default "ok")
//   ~think=S     wait S seconds before the first token
//   ~stream=S    stream filler lines for S seconds
//   ~stall=S     go quiet for S seconds mid-reply
//   ~tool=CMD    call the agent's shell tool
//   ~escalate=1  make Codex ask before it runs ~tool
//   ~ask=1       call the agent's multiple-choice tool
//   ~spawn=TEXT  start a sub-agent, with TEXT as its prompt
//   ~mcp=NAME    call this tool of swarmq's MCP server, with the JSON in ~input
//   ~status=N    fail with HTTP status N
//
// In TEXT, {id} stands for the id after the last "[TASK] ".
import { setTimeout as sleep } from 'node:timers/promises';
import { newMessages, userTexts, withoutContext } from './conversation.js';

const FILLER_LINES_PER_SECOND = 5;

/** Returns the directives for the next reply, with `say` always set. */
export function readDirectives(messages) {
  const directives = chooseDirectives(messages);
  return { ...directives, say: (directives.say ?? 'ok').replaceAll('{id}', findTaskId(messages) ?? '{id}') };
}

export async function* streamReply({ think = 0, stream = 0, stall, say }) {
  await sleep(think * 1000);
  for (let line = 0; line < stream * FILLER_LINES_PER_SECOND; line++) {
    // The lines differ, or agents would take the reply for a loop.
    yield `filler ${line} ${line * 7919} of a slow reply${line % 5 === 4 ? '\n\n' : '\n'}`;
    await sleep(1000 / FILLER_LINES_PER_SECOND);
  }
  if (stall) {
    yield 'First part of the reply.\n\n';
    await sleep(stall * 1000);
  }
  yield say;
}

function chooseDirectives(messages) {
  const fresh = newMessages(messages);
  // A failed or interrupted prompt is sent again with the next, so the newest script replaces earlier ones.
  const newest = scriptsIn(fresh).at(-1);
  if (newest) return newest;
  if (!fresh.some((message) => message.hasToolResult)) return {};
  return {
    say: scriptsIn(messages).findLast((script) => script.tool || script.ask || script.spawn || script.mcp)?.then,
  };
}

function scriptsIn(messages) {
  return withoutContext(userTexts(messages))
    .map((text) => [...text.matchAll(/~(\w+)=(\S+)/g)].map(([, key, value]) => [key, decode(value)]))
    .filter((entries) => entries.length > 0)
    .map((entries) => Object.fromEntries(entries));
}

function decode(value) {
  return new URLSearchParams(`value=${value.replaceAll('&', '%26')}`).get('value');
}

/** Prompts come first, since standing instructions and tool results may quote a task line. */
function findTaskId(messages) {
  return lastTaskId(withoutContext(userTexts(messages)).join('\n')) ?? lastTaskId(JSON.stringify(messages));
}

function lastTaskId(text) {
  return [...text.matchAll(/\[TASK\] ([\w-]+(?:\.[\w-]+)*)/g)].at(-1)?.[1];
}
