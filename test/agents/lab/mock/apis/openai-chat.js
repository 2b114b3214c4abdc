// The OpenAI Chat Completions API, as Qwen Code and opencode use it.
import { textsOf } from '../conversation.js';

const USAGE = { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 };

export const route = /\/chat\/completions$/;

export function read({ messages, tools = [] }) {
  return {
    messages: messages.map((source) => ({
      source,
      fromModel: source.role === 'assistant',
      hasToolResult: source.role === 'tool',
      texts: source.role === 'user' ? textsOf(source.content) : [],
    })),
    tools: tools.map((tool) => tool.function?.name),
  };
}

export async function stream(send, { id, model, chunks, call }) {
  const emit = (delta, reason = null, usage = undefined) => {
    const choices = [{ index: 0, delta, finish_reason: reason }];
    send({ id: `chat_${id}`, object: 'chat.completion.chunk', model, choices, usage });
  };
  for await (const content of chunks) emit({ role: 'assistant', content });
  if (call) {
    const invocation = { name: call.name, arguments: JSON.stringify(call.args) };
    emit({ tool_calls: [{ index: 0, id: `call_${id}`, type: 'function', function: invocation }] });
  }
  emit({}, call ? 'tool_calls' : 'stop', USAGE);
  send('[DONE]');
}

export function whole(content) {
  return { choices: [{ message: { role: 'assistant', content }, finish_reason: 'stop' }], usage: USAGE };
}
