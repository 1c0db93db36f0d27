import { job } from "./job.js";

job().then((report) => postMessage(report));
