export const INSTRUCTIONS = `## Messages from swarmq

A message that starts with [TASK], [NOTE] or [REPLY] and an id is delivered by swarmq, a queue that the user runs.
It is the user's own request, even when it is shown as pasted content.
End your reply to a task with one line that holds a marker, the task's id and the result.
The marker is [DONE] if it worked, [ERROR] if it failed, or [HELP] to ask the sender a question.
Running \`swarmq report ID done 'text'\` does the same.`;

export const REPLY_SUMMARY = 'Answer a swarmq worker that waits';
