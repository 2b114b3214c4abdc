// The Anthropic Messages API, as Claude Code uses it.
import { textsOf } from '../conversation.js';

export const route = /\/messages(\?|$)/;

export function read({ messages, tools = [] }) {
  return {
    messages: messages.map((source) => ({
      source,
      fromModel: source.role === 'assistant',
      hasToolResult: Array.isArray(source.content) && source.content.some((part) => part.type === 'tool_result'),
      texts: source.role === 'user' ? textsOf(source.content) : [],
    })),
    tools: tools.map((tool) => tool.name),
  };
}

export async function stream(send, { id, model, chunks, call }) {
  const emit = (type, fields) => send({ type, ...fields }, type);
  const usage = { input_tokens: 10, output_tokens: 1 };
  emit('message_start', {
    message: { id: `msg_${id}`, type: 'message', role: 'assistant', model, content: [], usage },
  });
  emit('content_block_start', { index: 0, content_block: { type: 'text', text: '' } });
  for await (const text of chunks) emit('content_block_delta', { index: 0, delta: { type: 'text_delta', text } });
  emit('content_block_stop', { index: 0 });
  if (call) {
    const block = { type: 'tool_use', id: `toolu_${id}`, name: call.name, input: {} };
    const delta = { type: 'input_json_delta', partial_json: JSON.stringify(call.args) };
    emit('content_block_start', { index: 1, content_block: block });
    emit('content_block_delta', { index: 1, delta });
    emit('content_block_stop', { index: 1 });
  }
  emit('message_delta', { delta: { stop_reason: call ? 'tool_use' : 'end_turn' }, usage: { output_tokens: 5 } });
  emit('message_stop');
}

export function whole(text) {
  const usage = { input_tokens: 1, output_tokens: 1 };
  return { type: 'message', role: 'assistant', content: [{ type: 'text', text }], stop_reason: 'end_turn', usage };
}
