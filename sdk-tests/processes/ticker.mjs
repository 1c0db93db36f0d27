// Begins an operation on a store that is locked, and shows that timers fire meanwhile.

import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Gatewright } from "gatewright";

const gw = await Gatewright.open(JSON.parse(process.argv[2]));
console.log("opened");
await once(process.stdin.resume(), "end");
const submitted = gw.submit({ tool: "note", agent: "clerk" });
console.log(await Promise.race([submitted, sleep(200, "ticked")]));
console.log((await submitted).status);
