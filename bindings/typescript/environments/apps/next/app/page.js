"use client";

import { useEffect, useState } from "react";
import { job } from "../../job.js";

export default function Page() {
  const [report, setReport] = useState("");
  useEffect(() => void job().then(setReport), []);
  return <output>{report}</output>;
}
