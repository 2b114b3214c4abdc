// Loaded with --import, drops two in three of the file events that a process would get.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

const { watch } = fs;
let count = 0;
fs.watch = (path, ...rest) =>
  watch(
    path,
    ...rest.map((each) => (typeof each === 'function' ? (...event) => ++count % 3 === 0 && each(...event) : each)),
  );
syncBuiltinESMExports();
