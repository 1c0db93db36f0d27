// Takes one step for a test, as a process of its own.

import { openShop, openStore } from "./shop.mjs";

process.once("message", async ([name, folder, step, argument]) => {
  const gw = await openStore(folder);
  const turn = await (await openShop(name, gw, folder))[step](argument);
  gw.close();
  process.send(turn, () => process.disconnect());
});
