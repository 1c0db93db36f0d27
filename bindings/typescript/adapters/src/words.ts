/** What a model is told about its call. */

import { advise, type Outcome } from "gatewright";

export const words = (outcome: Outcome): string => advise(outcome).text;

export function editNotice(outcome: Outcome): string | undefined {
  return outcome.edited_args == null ? undefined : (advise(outcome).edit_notice ?? undefined);
}
