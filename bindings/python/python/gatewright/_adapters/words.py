"""What a model is told about its call. `sdk-tests/adapters/words.json` holds both SDKs to these."""

import math
from typing import Any

from gatewright._native import canonicalize
from gatewright.types import Outcome

ASK_FOR_STATUS = "Later, call get_execution_status with that id: it runs the call once approved."
STATUS_DESCRIPTION = (
    "Says what became of a call that was waiting for a person. "
    "If the call has been approved, this runs it and gives its result."
)
NO_SUCH_CALL = "None of your calls has waited for a person under this id."
SEND_ONCE_APPROVED = "Once it is approved, send the same call again."
BEHIND_ANOTHER = (
    "This call has not run, because an earlier one was waiting for a person. Send it again."
)
NOT_CHECKED = "This call could not be checked, so it did not run. Tell the user."
RAN_BEFORE = "This call has already run, so it was not run again. Its answer was:"


def words(outcome: Outcome[Any]) -> str:
    """The whole answer to a call, as text."""
    return "\n".join(filter(None, [edit_notice(outcome), _standing(outcome)]))


def edit_notice(outcome: Outcome[Any]) -> str | None:
    if outcome.edited_args is None:
        return None
    return f"An approver changed this call's arguments to {canonicalize(outcome.edited_args)}."


def _standing(outcome: Outcome[Any]) -> str:
    execution = f"execution {outcome.execution_id}"
    match outcome.status:
        case "succeeded" if outcome.code is not None:
            return f"This call succeeded: {_cause(outcome)}. Do not send it again."
        case "succeeded" if outcome.result is None:
            return "This call succeeded."
        case "succeeded":
            result = outcome.result
            return result if isinstance(result, str) else canonicalize(result)
        case "denied":
            return f"This call was refused, and did not run: {_cause(outcome)}. {_advice(outcome)}"
        case "pending_approval":
            link = f" They can decide at {outcome.approval_url} ." if outcome.approval_url else ""
            return f"This call has not run. It is waiting for a person, as {execution}.{link}"
        case "approved" | "running":
            return f"This call is already under way, as {execution}. Do not send it again."
        case "rejected" | "expired":
            return f"This call did not run: {_cause(outcome)}. Tell the user, and do not retry."
        # An unexpected exception's text is for the store, since it may hold anything.
        case "failed" if outcome.code == "tool_error":
            return "This call failed."
        case "failed":
            return f"This call failed: {_cause(outcome)}."
        case "unknown":
            return (
                "This call may or may not have taken effect. Do not send it again. "
                f"Tell the user that a person must check {execution}."
            )


def _cause(outcome: Outcome[Any]) -> str:
    faults = "; ".join(error.message for error in outcome.input_errors or ())
    return f"{(faults or outcome.message or '').rstrip('.')} ({outcome.code})"


def _advice(outcome: Outcome[Any]) -> str:
    if outcome.input_errors:
        return "Correct the arguments, and send it again."
    if outcome.retry_after_ms is not None:
        return f"It can be sent again in {math.ceil(outcome.retry_after_ms / 1000)} s."
    return "Tell the user, and do not try to get around this."
