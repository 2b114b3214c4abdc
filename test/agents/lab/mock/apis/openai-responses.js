// The OpenAI Responses API, as Codex uses it.
import { textsOf } from '../conversation.js';

const USAGE = { input_tokens: 10, output_tokens: 5, total_tokens: 15 };

export const route = /\/responses$/;

export function read({ input, tools = [] }) {
  return {
    messages: input.map((source) => ({
      source,
      fromModel: source.role === 'assistant' || source.type === 'function_call',
      hasToolResult: source.type === 'function_call_output',
      texts: source.role === 'user' ? textsOf(source.content) : [],
    })),
    tools: tools.map((tool) => tool.name),
  };
}

export async function stream(send, { id, chunks, call }) {
  const emit = (type, fields) => send({ type, ...fields }, type);
  const item = { type: 'message', role: 'assistant', id: `msg_${id}`, content: [] };
  emit('response.created', { response: { id: `resp_${id}` } });
  let text = '';
  for await (const delta of chunks) {
    if (!text) emit('response.output_item.added', { output_index: 0, item });
    text += delta;
    emit('response.output_text.delta', { item_id: item.id, output_index: 0, content_index: 0, delta });
  }
  emit('response.output_item.done', { output_index: 0, item: { ...item, content: [{ type: 'output_text', text }] } });
  if (call) {
    const fields = {
      call_id: `call_${id}`,
      name: call.name,
      namespace: call.namespace,
      arguments: JSON.stringify(call.args),
    };
    emit('response.output_item.done', { output_index: 1, item: { type: 'function_call', ...fields } });
  }
  emit('response.completed', { response: { id: `resp_${id}`, usage: USAGE } });
}

export function whole(text) {
  return { output: [{ type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] }], usage: USAGE };
}
