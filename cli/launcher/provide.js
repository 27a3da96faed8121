// `node provide.js NAME VERSION` installs a conda-forge package and prints its prefix.
import { condaPackage } from './conda.js';

const [name = '', version = ''] = process.argv.slice(2);
const prefix = condaPackage(name, version);
if (prefix) process.stdout.write(prefix);
else process.exitCode = 1;
