import { job } from "../../../job.js";

export async function GET() {
  return new Response(await job());
}
