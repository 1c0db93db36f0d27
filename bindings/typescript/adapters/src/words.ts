/** What a model is told about its call. `sdk-tests/adapters/words.json` holds both SDKs to these. */

import { advise, type Outcome } from "gatewright";

export const ASK_FOR_STATUS =
  "Later, call get_execution_status with that id: it runs the call once approved.";
export const STATUS_DESCRIPTION =
  "Says what became of a call that was waiting for a person. " +
  "If the call has been approved, this runs it and gives its result.";
export const NO_SUCH_CALL = "None of your calls has waited for a person under this id.";
export const SEND_ONCE_APPROVED = "Once it is approved, send the same call again.";
export const BEHIND_ANOTHER =
  "This call has not run, because an earlier one was waiting for a person. Send it again.";
export const NOT_CHECKED = "This call could not be checked, so it did not run. Tell the user.";
export const RAN_BEFORE = "This call has already run, so it was not run again. Its answer was:";

export const words = (outcome: Outcome): string => advise(outcome).text;

export function editNotice(outcome: Outcome): string | undefined {
  return outcome.edited_args == null ? undefined : (advise(outcome).edit_notice ?? undefined);
}
