import { job } from "./job.js";

job().then((report) => document.querySelector("output").append(report));
