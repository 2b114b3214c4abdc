// The Gemini API, as Gemini CLI uses it.
import { textsOf } from '../conversation.js';

export const route = /:(streamG|g)enerateContent/;

export function read({ contents, tools = [] }) {
  return {
    messages: contents.map((source) => ({
      source,
      fromModel: source.role === 'model',
      hasToolResult: source.parts.some((part) => part.functionResponse),
      texts: source.role === 'model' ? [] : textsOf(source.parts),
    })),
    tools: tools.flatMap((tool) => tool.functionDeclarations ?? []).map((tool) => tool.name),
  };
}

export async function stream(send, { chunks, call }) {
  for await (const text of chunks) send(candidate({ text }));
  send(candidate(call ? { functionCall: call } : { text: '' }, 'STOP'));
}

export function whole(text) {
  return candidate({ text }, 'STOP');
}

function candidate(part, finishReason) {
  return {
    candidates: [{ content: { role: 'model', parts: [part] }, finishReason }],
    usageMetadata: { promptTokenCount: 10, totalTokenCount: 15 },
  };
}
