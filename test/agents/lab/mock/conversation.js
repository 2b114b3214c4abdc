// Questions about a conversation, in the form to which every API's `read` reduces its messages:
// { fromModel, hasToolResult, texts (the user's only), source (the message as it came) }.

const SIDE_REQUEST = /^(Generate a concise|Managed memory|Please create a detailed summary|\[SUGGESTION MODE)/;
const LEADING_CONTEXT =
  /^(\s*<(system-reminder|environment_context|environment_details|session_context|current_datetime)>[\s\S]*?<\/\2>\s*)+/;
const CODEX_INSTRUCTIONS = '# AGENTS.md instructions';

/** Agents also ask the model for titles, memories, summaries and suggestions, which are not turns. */
export function isMainRequest(messages, tools) {
  return tools.length > 0 && !SIDE_REQUEST.test(userTexts(newMessages(messages)).at(-1) ?? '');
}

export function newMessages(messages) {
  return messages.slice(messages.findLastIndex((message) => message.fromModel) + 1);
}

export function userTexts(messages) {
  return messages.flatMap((message) => message.texts);
}

/** Drops what agents add in the user's name, leaving what was typed. */
export function withoutContext(texts) {
  return texts
    .map((text) => text.replace(LEADING_CONTEXT, ''))
    .filter((text) => text && !text.startsWith(CODEX_INSTRUCTIONS));
}

export function textsOf(content) {
  return typeof content === 'string' ? [content] : (content ?? []).flatMap((part) => part.text ?? []);
}
