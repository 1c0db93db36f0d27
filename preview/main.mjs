// `npm run preview [-- POLICY]`, in a clone.

import { serve } from "./serve.mjs";

// npm runs a script from the package's root, and a path is meant from where it was typed.
process.chdir(process.env.INIT_CWD ?? ".");
await serve(process.argv.slice(2));
