/** Imports a package as `install.mjs` has installed it, for a program outside this folder. */
export const load = (name) => import(name);
