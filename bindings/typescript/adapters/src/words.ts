/** What a model is told about its call. `sdk-tests/adapters/words.json` holds both SDKs to these. */

import { canonicalize, type Outcome } from "gatewright";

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

/** The whole answer to a call, as text. */
export function words(outcome: Outcome): string {
  return [editNotice(outcome), standing(outcome)].filter(Boolean).join("\n");
}

export function editNotice({ edited_args }: Outcome): string | undefined {
  if (edited_args == null) return undefined;
  return `An approver changed this call's arguments to ${canonicalize(edited_args)}.`;
}

function standing(outcome: Outcome): string {
  const { status, code, result, approval_url } = outcome;
  const execution = `execution ${outcome.execution_id}`;
  switch (status) {
    case "succeeded":
      if (code !== null) return `This call succeeded: ${cause(outcome)}. Do not send it again.`;
      if (result === null) return "This call succeeded.";
      return typeof result === "string" ? result : canonicalize(result);
    case "denied":
      return `This call was refused, and did not run: ${cause(outcome)}. ${advice(outcome)}`;
    case "pending_approval": {
      const link = approval_url ? ` They can decide at ${approval_url} .` : "";
      return `This call has not run. It is waiting for a person, as ${execution}.${link}`;
    }
    case "approved":
    case "running":
      return `This call is already under way, as ${execution}. Do not send it again.`;
    case "rejected":
    case "expired":
      return `This call did not run: ${cause(outcome)}. Tell the user, and do not retry.`;
    case "failed":
      // An unexpected exception's text is for the store, since it may hold anything.
      return code === "tool_error" ? "This call failed." : `This call failed: ${cause(outcome)}.`;
    case "unknown":
      return (
        "This call may or may not have taken effect. Do not send it again. " +
        `Tell the user that a person must check ${execution}.`
      );
  }
}

function cause({ input_errors, message, code }: Outcome): string {
  const faults = input_errors?.map((error) => error.message).join("; ");
  return `${(faults || message || "").replace(/(?<!\.)\.+$/, "")} (${code})`;
}

function advice({ input_errors, retry_after_ms }: Outcome): string {
  if (input_errors?.length) return "Correct the arguments, and send it again.";
  if (retry_after_ms === null) return "Tell the user, and do not try to get around this.";
  return `It can be sent again in ${Math.ceil(retry_after_ms / 1000)} s.`;
}
