"""What a model is told about its call. `sdk-tests/adapters/words.json` holds both SDKs to these."""

from typing import Any

from gatewright._advice import advise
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
    return advise(outcome).text


def edit_notice(outcome: Outcome[Any]) -> str | None:
    return None if outcome.edited_args is None else advise(outcome).edit_notice
