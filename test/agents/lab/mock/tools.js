// Each agent's name and arguments for the tools that ~tool and ~ask call.

const QUESTION = {
  question: 'Which colour?',
  header: 'Colour',
  options: [
    { label: 'Red', description: 'Warm' },
    { label: 'Blue', description: 'Cool' },
  ],
};

const QUESTION_TOOLS = {
  AskUserQuestion: { questions: [{ ...QUESTION, multiSelect: false }] },
  request_user_input: { questions: [{ ...QUESTION, id: 'colour' }] },
  ask_user: { questions: [{ ...QUESTION, type: 'choice' }] },
  ask_user_question: { questions: [{ ...QUESTION, multiSelect: false }] },
  question: { questions: [QUESTION] },
};

/** Returns { name, args }, or nothing if no call is scripted or the agent offers no such tool. */
export function chooseToolCall(directives, offered) {
  if (!directives.tool && !directives.ask) return undefined;
  const known = directives.tool ? shellTools(directives) : QUESTION_TOOLS;
  const name = offered.find((tool) => Object.hasOwn(known, tool));
  return name && { name, args: known[name] };
}

function shellTools({ tool: command, escalate }) {
  const args = { command, description: 'Run it' };
  const escalation = escalate && { sandbox_permissions: 'require_escalated', justification: 'Run it?' };
  return { Bash: args, bash: args, run_shell_command: args, exec_command: { cmd: command, ...escalation } };
}
