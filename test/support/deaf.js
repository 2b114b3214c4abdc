// Loaded with --import, lets a process hear only one in HEARS_ONE_IN of its file events.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

const { watch } = fs;
let count = 0;
const isHeard = () => ++count % Number(process.env.HEARS_ONE_IN) === 0;
fs.watch = (path, ...rest) =>
  watch(path, ...rest.map((each) => (typeof each === 'function' ? (...event) => isHeard() && each(...event) : each)));
syncBuiltinESMExports();
