# A swarmq queue. You may edit this file: swarmq keeps your comments, and a running watcher reads it again.

# The format of this folder. Leave it as it is.
version: 1

settings:
  # How long mail may wait undelivered, unless it has a ttl of its own.
  ttl: 24h
  # How long a worker may sit idle with no report before its task is unreported.
  unreported_after: 2s
  # How long finished mail is kept.
  retention: 30d

# Written by `swarmq worker add`, which also marks the pane. A binding that is edited here no longer matches its mark.
workers: {}
